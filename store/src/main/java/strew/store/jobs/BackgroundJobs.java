package strew.store.jobs;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// The loops that run by themselves: on every gateway, or only on the one that ships the journal.
public final class BackgroundJobs implements AutoCloseable {
    public static final String REPAIR = "repair";
    public static final String PUBLISHER = "publisher";
    public static final String LIFECYCLE = "lifecycle";

    private static final Duration ROLE_CHECK = Duration.ofSeconds(1);

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final List<Loop> loops = new ArrayList<>();

    public BackgroundJobs(Host host, Ledger ledger, Cluster cluster) {
        this.host = host;
        this.ledger = ledger;
        this.cluster = cluster;
    }

    public void onEveryGateway(Loop loop) {
        loops.add(loop);
    }

    /// Work that the journal's shipper does for all the gateways. `step` says how long to rest.
    public void onShipper(String name, Supplier<Duration> step) {
        Loop loop = new Loop(host, name, () -> ledger.maintenance().shipsHere() ? step.get() : ROLE_CHECK);
        cluster.whenNudged(name, loop::wake);
        loops.add(loop);
    }

    /// Cuts short the rest of one of the shipper's loops, from any gateway.
    public void wake(String name) {
        cluster.nudge(name);
    }

    public void start() {
        loops.forEach(Loop::start);
    }

    @Override
    public void close() {
        loops.forEach(Loop::close);
    }
}
