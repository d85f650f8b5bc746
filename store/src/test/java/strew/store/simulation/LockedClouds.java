package strew.store.simulation;

import java.time.Duration;
import strew.store.engine.Renewal;

/// Runs the story on clouds with provider locks, which are renewed amid its faults.
final class LockedClouds implements Workload {
    /// Its generations last a day.
    private static final Duration LOCK = Duration.ofDays(2);

    private final World world;
    private final Site site;
    private final Requests requests;
    private final ProviderLocks locks;

    LockedClouds(World world, Site site, Requests requests, ProviderLocks locks) {
        this.world = world;
        this.site = site;
        this.requests = requests;
        this.locks = locks;
    }

    @Override
    public void begin() {
        site.killAll();
        locks.configure(LOCK);
        site.restart();
        locks.awaitRenewal();
        world.disturbed = false;
    }

    @Override
    public void act() {
        if (world.chance(0.5)) {
            world.skipDays(1);
        }
        for (Site.Gateway gateway : site.gateways) {
            requests.attempt(
                    "a renewal of locks", () -> requests.noneInCalm("a renewal", requests.ask(gateway, Renewal::run)));
        }
    }

    @Override
    public void check() {
        locks.awaitRenewal();
        locks.checkPromise();
    }
}
