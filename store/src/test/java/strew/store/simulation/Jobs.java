package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import strew.store.Maintenance;
import strew.store.Progress;

/// The maintenance that an operator runs beside the requests.
final class Jobs {
    static final Maintenance.CollectOptions AT_ONCE = new Maintenance.CollectOptions(Duration.ZERO, false);

    final Reach reach;
    /// How much history most collections keep.
    Duration grace = Duration.ZERO;

    private final World world;
    private final Requests requests;

    Jobs(World world, Requests requests) {
        this.world = world;
        this.requests = requests;
        this.reach = new Reach(world);
    }

    void runAny() {
        switch (world.random.nextInt(10)) {
            case 0 -> requests.attempt("a move", this::move);
            case 1 -> requests.attempt("a scrub", this::scrub);
            case 2 -> requests.attempt("a collection or a purge", world.chance(0.1) ? this::purge : this::collect);
            default -> requests.attempt("a collection", this::collect);
        }
    }

    private void move() {
        String bucket = world.pick(Story.BUCKETS);
        boolean stays = world.chance(0.2);
        Maintenance.MoveReport report = requests.ask(store -> {
            String pool = store.buckets().get(bucket).pool().equals("first") == stays ? "first" : "second";
            return store.maintenance().moveBucket(bucket, pool, Progress.NONE);
        });
        requests.count("objects moved", report.objects());
    }

    private void scrub() {
        var options = new Maintenance.ScrubOptions(0.5, world.chance(0.5));
        Maintenance.ScrubReport report =
                requests.ask(store -> store.maintenance().scrub(options, _ -> {}, Progress.NONE));
        requests.noneInCalm("a scrub", report.clean() ? List.of() : List.of(report.toString()));
    }

    void collect() {
        collect(grace.isZero() || world.chance(0.03) ? Duration.ZERO : grace);
    }

    /// With the usual grace: one collection ends history, and the next deletes the packs that it has retired. A
    /// third is for those of a move that was still running.
    ///
    /// @param confirm has the gateways hear from the clouds that the days have truly passed
    void collectAll(Runnable confirm) {
        if (grace.isZero()) {
            collect(grace);
            return;
        }
        for (int i = 0; i < 3; i++) {
            world.skipDays((int) grace.toDays() + 1);
            confirm.run();
            collect(grace);
            assertThat(requests.ask(store -> store.history().summary()).versions())
                    .as("versions past their grace")
                    .isZero();
        }
        requests.count("stores emptied by expiry alone", 1);
    }

    private void purge() {
        collect(Maintenance.CollectOptions.purge(false));
        requests.count("purges", 1);
    }

    private void collect(Duration kept) {
        collect(new Maintenance.CollectOptions(kept, false));
    }

    private void collect(Maintenance.CollectOptions options) {
        Duration kept = options.grace();
        Maintenance.CollectReport report = reach.collect(
                kept, () -> requests.ask(store -> store.maintenance().collect(options, Progress.NONE)));
        if (kept.isPositive()) {
            requests.count("versions that outlived their grace", report.expiredVersions());
        }
        requests.count("packs collected", report.droppedPacks() + report.rewrittenPacks());
        requests.count("blocks thinned", report.thinnedBlocks());
        requests.count("blocks merged", report.mergedBlocks());
        List<String> problems = new ArrayList<>(report.problems());
        problems.removeIf(
                problem -> options.purge() && report.lockedBytes() > 0 && problem.startsWith("Provider locks hold"));
        requests.noneInCalm("a collection", problems);
    }
}
