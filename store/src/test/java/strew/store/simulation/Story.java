package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import strew.store.History;
import strew.store.StoreStatus;
import strew.store.VersioningSettings;
import strew.store.engine.Engine;
import strew.store.pack.PackId;

/// One seed's run: rounds of requests, maintenance and disasters, each followed by calm and a look at every key.
final class Story {
    static final List<String> BUCKETS = List.of("left", "right");

    private static final int ROUNDS = 2;
    private static final int REQUESTS = 10;
    private static final int WORKLOAD_STEPS = 4;

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Requests requests;
    private final TenantUpgrades tenantUpgrades;
    private final List<Client> clients = new ArrayList<>();
    private final List<Workload> workloads = new ArrayList<>();
    private final Departures departures;
    private final StaleReads staleReads;
    private final Administrator administrator;
    private final KeyChanges keyChanges;
    private final Jobs jobs;
    private final Weather weather;
    private final Disasters disasters;
    private final Healing healing;
    private final ProviderLocks providerLocks;
    private final Rewinds rewinds;
    /// Apart from the world's, so that no change to the store changes which seeds play which scenes.
    private final SplittableRandom scenes;

    private boolean requestsRunning;

    Story(World world, World.Machine narrator, Site site, Map<String, Long> events) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.requests = new Requests(world, site, events);
        this.keyChanges = new KeyChanges(world, narrator, site, requests);
        this.administrator = new Administrator(world, site, BUCKETS, requests);
        this.tenantUpgrades = new TenantUpgrades(world, narrator, site);
        List<Model.Name> names = IntStream.range(0, 6)
                .mapToObj(i -> new Model.Name(BUCKETS.get(i % 2), "key" + i))
                .toList();
        this.staleReads = new StaleReads(world, site, names);
        Lists.partition(names, 2).forEach(own -> clients.add(new Client(world, site, site.model, own, names)));
        this.departures = new Departures(world, site, names, requests);
        this.jobs = new Jobs(world, requests);
        this.weather = new Weather(world, narrator, site, requests);
        this.disasters = new Disasters(world, narrator, site, requests, weather, tenantUpgrades, staleReads);
        this.healing = new Healing(world, narrator, site, requests);
        draw(0.2, new Rekeys(world, site.model, requests));
        draw(site.keyed() ? 0.5 : 0, new Publishing(world, site, requests, keyChanges::everAsked));
        draw(0.15, new LifecycleRules(world, site, requests));
        draw(0.15, new Locks(world, site, requests));
        draw(0.15, new UserChanges(world, site, requests));
        draw(0.2, new Pushes(world, site, requests, jobs));
        this.providerLocks = new ProviderLocks(world, site, requests);
        this.rewinds = new Rewinds(world, site, requests, jobs, names, () -> requestsRunning);
        // Never both: on locked clouds, a recovery to a past time is a rescue.
        Workload lockedClouds = new LockedClouds(world, site, requests, providerLocks);
        draw(isAskedFor(lockedClouds) ? 0 : 0.35, rewinds);
        draw(workloads.contains(rewinds) ? 0 : 0.2, lockedClouds);
        this.scenes = world.random.split();
    }

    private void draw(double chance, Workload workload) {
        if (world.chance(chance) || isAskedFor(workload)) {
            world.note("with " + workload.getClass().getSimpleName());
            workloads.add(workload);
        }
    }

    private static boolean isAskedFor(Workload workload) {
        return workload.getClass().getSimpleName().equals(System.getProperty("simulation.with"));
    }

    void tell() {
        site.restart();
        tenantUpgrades.begin();
        for (String bucket : BUCKETS) {
            VersioningSettings keeping =
                    world.chance(0.3) ? VersioningSettings.LOCKING : VersioningSettings.UNVERSIONED;
            requests.ask(store -> store.buckets().create(bucket, bucket, bucket, keeping, Map.of()));
        }
        world.disturbed = false;
        workloads.forEach(Workload::begin);
        for (int round = 0; round < ROUNDS; round++) {
            weather.choose();
            play();
            settle();
        }
        boolean goesBack = workloads.contains(rewinds) && plays(0.6);
        workloads.forEach(Workload::end);
        workloads.clear();
        if (goesBack) {
            rewinds.recoverToThePast();
        } else {
            playScenes();
        }
        deleteEverything();
        clients.forEach(client -> requests.count("acknowledged writes", client.acknowledged()));
        requests.count("reads answered during a takeover", staleReads.answered);
        requests.count("reads refused during a takeover", staleReads.refused);
        if (site.shared()) {
            requests.count("expulsions", site.expulsions);
        }
    }

    /// Each tries one kind of trouble alone.
    private void playScenes() {
        new Outage(world, narrator, site, requests::count).play();
        if (plays(0.15)) {
            requests.count("spells of throttling", 1);
            new Throttling(world, narrator, site).play(3);
        }
        if (plays(0.15)) {
            requests.count("spells of slow links", 1);
            new SlowLinks(world, narrator, site).play(world.pick(List.of(2, 10)), world.pick(List.of(16, 64)), 3, 1);
        }
        if (plays(0.3)) {
            requests.count("recoveries from an older export", 1);
            new OlderExport(world, narrator, site, clients).play();
            settle();
        }
        // These two wait for deletes to free the clouds, which locks prevent.
        if (plays(0.2) && !providerLocks.used()) {
            new ClockJumps(world, narrator, site, requests::count).play();
            settle();
        }
        if (plays(0.25) && !providerLocks.used()) {
            new FullClouds(world, narrator, site, requests::count).play();
            settle();
        }
        if (providerLocks.used() && plays(0.7)) {
            providerLocks.awaitRenewal(); // The story may have just skipped more days than the locks last.
            new Theft(world, site, requests, clients).play();
            healing.heal(List.of());
            site.gateways.forEach(this::readEverything);
        }
        if (plays(0.3) && !providerLocks.used()) {
            new ThinnedCopies(world, site, requests).play();
            settle();
        }
        loseGatewayAndClouds();
    }

    private boolean plays(double chance) {
        return scenes.nextDouble() < chance;
    }

    private void play() {
        requestsRunning = true;
        List<CompletableFuture<?>> actors = new ArrayList<>();
        actors.add(site.fork(() -> departures.run(this::awaitGateway)));
        clients.forEach(client ->
                actors.add(repeat(REQUESTS, () -> client.act(() -> !weather.storm && !disasters.contested()))));
        actors.add(repeat(REQUESTS / 2, administrator::act));
        workloads.forEach(workload -> actors.add(repeat(WORKLOAD_STEPS, () -> {
            narrator.sleep(world.upTo(1000));
            workload.act();
        })));
        List<CompletableFuture<?>> others =
                List.of(site.fork(this::keepUp), site.fork(() -> disasters.bring(() -> requestsRunning)));
        actors.add(site.fork(keyChanges::play));
        if (workloads.stream().noneMatch(LifecycleRules.class::isInstance)) {
            actors.add(site.fork(new ClockJumps(world, narrator, site, requests::count)::disturb));
        }
        actors.forEach(each -> narrator.await(each, Duration.ofDays(9)));
        requestsRunning = false;
        others.forEach(each -> narrator.await(each, Duration.ofDays(9)));
    }

    private CompletableFuture<?> repeat(int times, Runnable step) {
        return site.fork(() -> {
            for (int i = 0; i < times; i++) {
                awaitGateway();
                step.run();
            }
        });
    }

    private void awaitGateway() {
        do {
            narrator.sleep(world.upTo(400));
        } while (site.gateways.stream().noneMatch(site::runs) && requestsRunning);
    }

    private void keepUp() {
        for (int done = 0; done < 8 && requestsRunning; done++) {
            narrator.sleep(world.upTo(1000));
            awaitGateway();
            jobs.runAny();
        }
    }

    private void settle() {
        disasters.end();
        healing.heal(weather.traitors);
        keyChanges.settle(healing::regroup);
        world.disturbed = false;
        departures.check(world.pick(site.gateways));
        administrator.check();
        for (Workload workload : workloads) {
            workload.check();
            workload.act(); // Nothing excuses a failure of this one.
        }
        for (Site.Gateway gateway : site.gateways) {
            readEverything(gateway);
            assertThat(memoryAtRest(gateway)).as("memory held at rest").isZero();
            tenantUpgrades.check(gateway);
        }
    }

    /// The shipper may still be writing a blob that another gateway's scrub has repaired too.
    private long memoryAtRest(Site.Gateway gateway) {
        long held = requests.ask(gateway, Engine::memoryInUse);
        for (int seconds = 0; held > 0 && seconds < 10; seconds++) {
            narrator.sleep(Duration.ofSeconds(1));
            held = requests.ask(gateway, Engine::memoryInUse);
        }
        return held;
    }

    private void readEverything(Site.Gateway gateway) {
        clients.forEach(client -> client.own.forEach(name -> client.read(gateway, name, Duration.ZERO)));
        clients.forEach(client -> client.readKept(gateway));
    }

    /// Promises 2 and 5 at once: any k clouds and the key are enough.
    private void loseGatewayAndClouds() {
        world.note("the gateway and n - k clouds are gone");
        requests.ask(store ->
                store.buckets().create("last", "", "")); // Settles the writes that failed, one way or the other.
        readEverything(site.gateways.getFirst());
        weather.someClouds(site.spare).forEach(provider -> provider.down = true);
        Site.Gateway reader = site.open(site.recoverOnce(true));
        readEverything(reader);
        reader.machine().kill();
        site.calm();
    }

    private void deleteEverything() {
        healing.regroup();
        world.disturbed = false;
        clients.forEach(client -> client.own.forEach(name -> client.delete(world.pick(site.gateways), name)));
        requests.run(store -> store.buckets().list("", "", 1000).stream()
                .filter(bucket -> BUCKETS.contains(bucket.name())
                        || !Contents.versions(store, bucket.name()).isEmpty())
                .forEach(bucket -> Contents.deleteBucket(store, bucket.name())));
        jobs.collectAll(() -> site.gateways.forEach(gateway -> requests.ask(gateway, Engine::status)));
        if (providerLocks.used()) {
            providerLocks.collectOnceUnlocked(jobs);
        }
        site.providers.forEach(provider -> assertThat(provider.names(PackId.PREFIX))
                .as("packs left on %s", provider.name)
                .isEmpty());
        StoreStatus status = requests.ask(Engine::status);
        assertThat(List.of(status.objects(), status.logicalBytes(), status.storedBytes(), status.packs()))
                .containsOnly(0L);
        History.Summary history = requests.ask(store -> store.history().summary());
        assertThat(List.of(history.versions(), history.logicalBytes())).containsOnly(0L);
        assertThat(requests.<List<?>>ask(store -> store.history().removedBuckets("", 1)))
                .isEmpty();
    }
}
