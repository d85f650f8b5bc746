package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import strew.store.Deletion;
import strew.store.ListQuery;
import strew.store.Maintenance;
import strew.store.Precondition;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.StoreStatus;
import strew.store.VersioningSettings;
import strew.store.engine.Engine;
import strew.store.pack.PackId;

/// One seed's run: rounds of requests, maintenance and disasters, each followed by calm and a look at every key.
///
/// In a storm any call to any cloud may go wrong, but nothing stored is harmed. Otherwise at most n - k traitors
/// misbehave and lose blobs for good. Either way a right store can lose nothing, so any loss is a bug.
final class Story {
    private static final List<String> BUCKETS = List.of("left", "right");
    private static final int ROUNDS = 2;
    private static final int REQUESTS = 10;
    private static final Maintenance.CollectOptions AT_ONCE = new Maintenance.CollectOptions(Duration.ZERO, false);

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Map<String, Long> events;
    private final TenantUpgrades tenantUpgrades;
    private final List<Client> clients = new ArrayList<>();
    private final Departures departures;
    private final List<Provider> traitors = new ArrayList<>();
    private final List<Site.Gateway> superseded = new ArrayList<>();
    private final StaleReads staleReads;
    private final Administrator administrator;
    private boolean storm;
    private boolean takingOver;
    private boolean requestsRunning;
    private final KeyChanges keyChanges;

    Story(World world, World.Machine narrator, Site site, Map<String, Long> events) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.events = events;
        this.keyChanges = new KeyChanges(world, narrator, site, event -> count(event, 1));
        this.administrator = new Administrator(world, site, BUCKETS, this::count);
        this.tenantUpgrades = new TenantUpgrades(world, narrator, site);
        Model model = site.model;
        List<Model.Name> names = IntStream.range(0, 6)
                .mapToObj(i -> new Model.Name(BUCKETS.get(i % 2), "key" + i))
                .toList();
        this.staleReads = new StaleReads(world, site, names);
        Lists.partition(names, 2).forEach(own -> clients.add(new Client(world, site, model, own, names)));
        this.departures = new Departures(world, site, names, this::count);
    }

    void tell() {
        site.restart();
        tenantUpgrades.begin();
        for (String bucket : BUCKETS) {
            VersioningSettings keeping =
                    world.chance(0.3) ? VersioningSettings.LOCKING : VersioningSettings.UNVERSIONED;
            ask(store -> store.buckets().create(bucket, bucket, bucket, keeping, Map.of()));
        }
        for (int round = 0; round < ROUNDS; round++) {
            chooseWeather();
            play();
            settle();
        }
        new Outage(world, narrator, site, this::count).play();
        if (world.chance(0.15)) {
            count("spells of throttling", 1);
            new Throttling(world, narrator, site).play(3);
        }
        if (world.chance(0.15)) {
            count("spells of slow links", 1);
            new SlowLinks(world, narrator, site).play(world.pick(List.of(2, 10)), world.pick(List.of(16, 64)), 3, 1);
        }
        if (world.chance(0.3)) {
            count("recoveries from an older export", 1);
            new OlderExport(world, narrator, site, clients).play();
            settle();
        }
        if (world.chance(0.2)) {
            new ClockJumps(world, narrator, site, this::count).play();
            settle();
        }
        if (world.chance(0.1)) {
            new FullClouds(world, narrator, site, this::count).play();
            settle();
        }
        loseGatewayAndClouds();
        deleteEverything();
        clients.forEach(client -> count("acknowledged writes", client.acknowledged()));
        count("reads answered during a takeover", staleReads.answered);
        count("reads refused during a takeover", staleReads.refused);
        if (site.shared()) {
            count("expulsions", site.expulsions);
        }
    }

    private <T> T ask(Function<Engine, T> call) {
        return ask(world.pick(site.gateways), call);
    }

    private <T> T ask(Site.Gateway gateway, Function<Engine, T> call) {
        return site.on(gateway.machine(), () -> call.apply(gateway.store()));
    }

    private void count(String event, long times) {
        world.note(event);
        events.merge(event, times, Long::sum);
    }

    private void chooseWeather() {
        storm = world.chance(0.4);
        traitors.clear();
        double crashRate = world.pick(List.of(0.0, 0.0005, 0.002));
        double stormRate = world.pick(List.of(0.005, 0.02, 0.06));
        for (Provider provider : site.providers) {
            provider.crashRate = crashRate;
            provider.faultRate = storm ? stormRate : 0;
        }
        site.upsetDatabase(storm ? stormRate / 20 : 0);
        if (world.chance(0.2)) {
            new Throttling(world, narrator, site).begin();
        }
        if (world.chance(0.15)) {
            count("rounds on slow links", 1);
            new SlowLinks(world, narrator, site).begin();
        }
        if (storm && world.chance(0.3)) {
            new FullClouds(world, narrator, site, this::count).begin(world.pick(List.of(20_000, 100_000, 400_000)));
        }
        if (!storm && world.chance(0.75)) {
            traitors.addAll(someClouds(site.spare));
            traitors.getFirst().hidesBlobs = true;
            for (Provider traitor : traitors) {
                traitor.faultRate = world.pick(List.of(0.0, 0.05, 0.4));
                traitor.down = world.chance(0.15);
                traitor.frozen = world.chance(0.1);
            }
        }
        world.note(storm ? "a storm" : "traitors: " + Lists.transform(traitors, traitor -> traitor.name));
    }

    private List<Provider> someClouds(int count) {
        List<Provider> shuffled = new ArrayList<>(site.providers);
        Collections.shuffle(shuffled, world.random);
        return shuffled.subList(0, count);
    }

    private void play() {
        requestsRunning = true;
        List<CompletableFuture<?>> requests = new ArrayList<>();
        requests.add(fork(() -> departures.run(this::awaitGateway)));
        for (Client client : clients) {
            requests.add(fork(() -> {
                for (int i = 0; i < REQUESTS; i++) {
                    awaitGateway();
                    client.act(() -> !storm && !takingOver);
                }
            }));
        }
        requests.add(fork(() -> {
            for (int i = 0; i < REQUESTS / 2; i++) {
                awaitGateway();
                administrator.act();
            }
        }));
        List<CompletableFuture<?>> others = List.of(fork(this::keepUp), fork(this::bringDisasters));
        requests.add(fork(keyChanges::play));
        requests.add(fork(new ClockJumps(world, narrator, site, this::count)::disturb));
        requests.forEach(each -> narrator.await(each, Duration.ofDays(9)));
        requestsRunning = false;
        others.forEach(each -> narrator.await(each, Duration.ofDays(9)));
    }

    private CompletableFuture<?> fork(Runnable work) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        narrator.start("actor", () -> {
            work.run();
            ended.complete(null);
        });
        return ended;
    }

    private void awaitGateway() {
        do {
            narrator.sleep(world.upTo(400));
        } while (site.gateways.stream().noneMatch(site::runs) && requestsRunning);
    }

    private void keepUp() {
        for (int jobs = 0; jobs < 8 && requestsRunning; jobs++) {
            narrator.sleep(world.upTo(1000));
            awaitGateway();
            try {
                switch (world.random.nextInt(10)) {
                    case 0 ->
                        count(
                                "objects moved",
                                ask(store -> store.maintenance()
                                                .moveBucket(
                                                        world.pick(BUCKETS),
                                                        world.pick(List.of("first", "second")),
                                                        Progress.NONE))
                                        .objects());
                    case 1 ->
                        ask(store -> store.maintenance()
                                .scrub(new Maintenance.ScrubOptions(0.5, world.chance(0.5)), _ -> {}, Progress.NONE));
                    default -> collect();
                }
            } catch (StoreException e) {
                world.note("a job failed: " + e.getMessage());
            }
        }
    }

    private void collect() {
        world.note("collecting");
        Maintenance.CollectReport report = ask(store -> store.maintenance().collect(AT_ONCE, Progress.NONE));
        count("packs collected", report.droppedPacks() + report.rewrittenPacks());
    }

    private void bringDisasters() {
        int left = world.random.nextInt(site.shared() ? 6 : 3);
        while (requestsRunning) {
            if (narrator.await(site.anyDeath(), world.upTo(8000))) {
                revive();
            } else if (left-- > 0) {
                strike();
            }
        }
    }

    private void strike() {
        switch (world.random.nextInt(site.shared() ? 7 : 5)) {
            case 0 -> {
                world.pick(site.gateways).machine().kill();
                if (world.chance(0.3)) {
                    count("hints lost", 1);
                    tenantUpgrades.loseHints();
                }
            }
            case 1, 5, 6 -> world.pick(site.gateways).machine().pause(world.upTo(15_000));
            case 2 -> supersede();
            case 3 -> restoreImage();
            default ->
                traitors.forEach(traitor -> {
                    count("clouds damaged", 1);
                    // Only one may lose its marker: with fewer than W clouds left, a recovery can only read.
                    traitor.damage(
                            world.pick(List.of(0.2, 1.0)), !traitor.equals(traitors.getFirst()) || world.chance(0.6));
                });
        }
    }

    private void revive() {
        switch (site.shared() && world.chance(0.5) ? 0 : world.random.nextInt(3)) {
            case 0 -> {
                count("restarts", 1);
                site.restart();
            }
            case 1 -> {
                count("power cuts", 1);
                site.databaseRestarts++;
                site.cutPower();
                site.restart();
            }
            default -> {
                count("recoveries", 1);
                site.killAll();
                site.recover();
            }
        }
    }

    /// Recovers on another machine while the old gateway runs on, is cut off, or is stopped and wakes later.
    private void supersede() {
        count("takeovers", 1);
        List<Site.Gateway> old = site.gateways;
        if (world.chance(0.5)) {
            world.pick(old).machine().pause(world.upTo(20_000));
        }
        takingOver = true;
        Site.Gateway watched = world.pick(old);
        watched.machine().cutOff = world.chance(0.4);
        staleReads.watch(narrator, watched);
        site.recover();
        takingOver = false;
        superseded.addAll(old);
    }

    /// A copy of the disk from before some acknowledged write must never get to write.
    private void restoreImage() {
        Disks image = site.disks.image();
        try {
            ask(store -> store.buckets().create("after" + world.random.nextInt(1 << 30), "", ""));
            count("images restored", 1);
            superseded.add(site.open(image));
            staleReads.watch(narrator, superseded.getLast());
        } catch (StoreException e) {
            world.note("no image runs: " + e.getMessage());
        }
    }

    private void settle() {
        site.calm();
        for (Site.Gateway old : superseded) {
            staleReads.readAll(old);
            assertThatThrownBy(() ->
                            site.on(old.machine(), () -> old.store().buckets().create("stale", "", "")))
                    .isInstanceOf(StoreException.class);
            assertThatThrownBy(() -> site.on(
                            old.machine(), () -> old.store().maintenance().collect(AT_ONCE, Progress.NONE)))
                    .isInstanceOf(StoreException.class);
            old.machine().kill();
        }
        narrator.sleep(Duration.ofSeconds(61)); // Until every hang has ended and every late write has landed.
        if (site.anyDeath().isDone()) {
            revive();
        }
        if (!superseded.isEmpty()) {
            // An old gateway that was starting just then may have fenced the new one before it saw that it was behind.
            superseded.clear();
            site.killAll();
            site.restart();
        }
        heal();
        keyChanges.settle(this::regroup);
        departures.check(world.pick(site.gateways));
        administrator.check();
        for (Site.Gateway gateway : site.gateways) {
            readEverything(gateway);
            assertThat(memoryAtRest(gateway)).as("memory held at rest").isZero();
            tenantUpgrades.check(gateway);
        }
    }

    /// The shipper may still be writing a blob that another gateway's scrub has repaired too.
    private long memoryAtRest(Site.Gateway gateway) {
        long held = ask(gateway, Engine::memoryInUse);
        for (int seconds = 0; held > 0 && seconds < 10; seconds++) {
            narrator.sleep(Duration.ofSeconds(1));
            held = ask(gateway, Engine::memoryInUse);
        }
        return held;
    }

    private void heal() {
        regroup();
        for (Provider traitor : traitors) {
            Site.Gateway gateway = world.pick(site.gateways);
            if (ask(gateway, Engine::status).clouds().stream()
                    .anyMatch(cloud -> cloud.name().equals(traitor.name) && !cloud.up())) {
                count("clouds replaced", 1);
                ask(
                        gateway,
                        store -> store.maintenance()
                                .replaceCloud(site.cloud(traitor, gateway.machine()), Progress.NONE));
                regroup();
            }
        }
        Maintenance.ScrubReport report =
                ask(store -> store.maintenance().scrub(new Maintenance.ScrubOptions(1, true), _ -> {}, Progress.NONE));
        assertThat(report.clean()).as("%s is clean", report).isTrue();
    }

    /// Starts the gateways that have been expelled, and has each look at the clouds.
    private void regroup() {
        if (site.shared()) {
            narrator.sleep(Duration.ofSeconds(15));
            site.restart();
        }
        site.gateways.forEach(gateway -> ask(gateway, Engine::status));
    }

    private void readEverything(Site.Gateway gateway) {
        clients.forEach(client -> client.own.forEach(name -> client.read(gateway, name, Duration.ZERO)));
        clients.forEach(client -> client.readKept(gateway));
    }

    /// Promises 2 and 5 at once: any k clouds and the key are enough.
    private void loseGatewayAndClouds() {
        world.note("the gateway and n - k clouds are gone");
        ask(store -> store.buckets().create("last", "", "")); // Settles the writes that failed, one way or the other.
        readEverything(site.gateways.getFirst());
        someClouds(site.spare).forEach(provider -> provider.down = true);
        Site.Gateway reader = site.open(site.recoverOnce(true));
        readEverything(reader);
        reader.machine().kill();
        site.calm();
    }

    private void deleteEverything() {
        regroup();
        clients.forEach(client -> client.own.forEach(name -> client.delete(world.pick(site.gateways), name)));
        BUCKETS.forEach(bucket -> ask(store -> {
            List<Deletion> all = Lists.transform(
                    store.objects()
                            .listVersions(bucket, new ListQuery("", "", "", 1000), null)
                            .entries(),
                    each -> new Deletion(each.object().key(), each.object().version(), false, Precondition.NONE));
            store.objects().deleteAll(bucket, all);
            store.buckets().delete(bucket);
            return true;
        }));
        collect();
        site.providers.forEach(provider -> assertThat(provider.names(PackId.PREFIX))
                .as("packs left on %s", provider.name)
                .isEmpty());
        StoreStatus status = ask(Engine::status);
        assertThat(List.of(status.objects(), status.logicalBytes(), status.storedBytes(), status.packs()))
                .containsOnly(0L);
    }
}
