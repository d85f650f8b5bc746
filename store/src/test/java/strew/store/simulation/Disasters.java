package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import strew.store.Progress;
import strew.store.StoreException;

/// Kills, pauses and replaces gateways and damages clouds during a round, and starts what has died.
final class Disasters {
    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private final Requests requests;
    private final Weather weather;
    private final TenantUpgrades tenantUpgrades;
    private final StaleReads staleReads;
    private final List<Site.Gateway> superseded = new ArrayList<>();
    private boolean takingOver;

    Disasters(
            World world,
            World.Machine narrator,
            Site site,
            Requests requests,
            Weather weather,
            TenantUpgrades tenantUpgrades,
            StaleReads staleReads) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
        this.requests = requests;
        this.weather = weather;
        this.tenantUpgrades = tenantUpgrades;
        this.staleReads = staleReads;
    }

    void bring(BooleanSupplier requestsRunning) {
        int left = world.random.nextInt(site.shared() ? 6 : 3);
        while (requestsRunning.getAsBoolean()) {
            if (narrator.await(site.anyDeath(), world.upTo(8000))) {
                revive();
            } else if (left-- > 0) {
                strike();
            }
        }
    }

    /// Whether another gateway may have fenced the present ones: a recovery that is under way, or an old gateway that
    /// chose an epoch at the same moment as they did, before it could see that it was behind.
    boolean contested() {
        return takingOver
                || (!superseded.isEmpty()
                        && site.gateways.stream()
                                .anyMatch(gateway -> gateway.store().stopped()));
    }

    private void strike() {
        world.disturbed = true;
        switch (world.random.nextInt(site.shared() ? 7 : 5)) {
            case 0 -> {
                world.pick(site.gateways).machine().kill();
                if (world.chance(0.3)) {
                    requests.count("hints lost", 1);
                    tenantUpgrades.loseHints();
                }
            }
            case 1, 5, 6 -> world.pick(site.gateways).machine().pause(world.upTo(15_000));
            case 2 -> supersede();
            case 3 -> restoreImage();
            default ->
                weather.traitors.forEach(traitor -> {
                    requests.count("clouds damaged", 1);
                    // Only one may lose its marker: with fewer than W clouds left, a recovery can only read.
                    traitor.damage(
                            world.pick(List.of(0.2, 1.0)),
                            !traitor.equals(weather.traitors.getFirst()) || world.chance(0.6));
                });
        }
    }

    private void revive() {
        switch (site.shared() && world.chance(0.5) ? 0 : world.random.nextInt(3)) {
            case 0 -> {
                requests.count("restarts", 1);
                site.restart();
            }
            case 1 -> {
                requests.count("power cuts", 1);
                site.databaseRestarts++;
                site.cutPower();
                site.restart();
            }
            default -> {
                requests.count("recoveries", 1);
                site.killAll();
                site.recover();
            }
        }
    }

    /// Recovers on another machine while the old gateway runs on, is cut off, or is stopped and wakes later.
    private void supersede() {
        requests.count("takeovers", 1);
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
        // The clients may have finished, and then nothing that the old gateways say would be out of date.
        try {
            String bucket = createBucket();
            requests.count("writes after a takeover", 1);
            old.forEach(gateway -> staleReads.readBucket(gateway, bucket));
        } catch (StoreException e) {
            requests.excuse("a write after a takeover", e);
        }
    }

    private String createBucket() {
        String bucket = "after" + world.random.nextInt(1 << 30);
        requests.ask(store -> store.buckets().create(bucket, "", ""));
        return bucket;
    }

    /// A copy of the disk from before some acknowledged write must never get to write.
    private void restoreImage() {
        Disks image = site.disks.image();
        try {
            String bucket = createBucket();
            requests.count("images restored", 1);
            superseded.add(site.open(image));
            staleReads.watch(narrator, superseded.getLast());
            staleReads.readBucket(superseded.getLast(), bucket);
        } catch (StoreException e) {
            world.note("no image runs: " + e.getMessage());
        }
    }

    /// Calms the weather, and leaves only the present gateways, all running.
    void end() {
        site.calm();
        for (Site.Gateway old : superseded) {
            staleReads.readAll(old);
            assertThatThrownBy(() ->
                            site.on(old.machine(), () -> old.store().buckets().create("stale", "", "")))
                    .isInstanceOf(StoreException.class);
            assertThatThrownBy(() -> site.on(
                            old.machine(), () -> old.store().maintenance().collect(Jobs.AT_ONCE, Progress.NONE)))
                    .isInstanceOf(StoreException.class);
            old.machine().kill();
        }
        site.awaitQuiet();
        if (site.anyDeath().isDone()) {
            revive();
        }
        if (!superseded.isEmpty()) {
            // An old gateway that was starting just then may have fenced the new one before it saw that it was behind.
            superseded.clear();
            site.killAll();
            site.restart();
        }
    }
}
