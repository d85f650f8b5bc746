package strew.store.simulation;

import java.time.Duration;
import java.util.List;
import strew.store.Maintenance;
import strew.store.Progress;

/// The maintenance that an operator runs beside the requests.
final class Jobs {
    static final Maintenance.CollectOptions AT_ONCE = new Maintenance.CollectOptions(Duration.ZERO, false);

    private final World world;
    private final Requests requests;

    Jobs(World world, Requests requests) {
        this.world = world;
        this.requests = requests;
    }

    void runAny() {
        switch (world.random.nextInt(10)) {
            case 0 -> requests.attempt("a move", this::move);
            case 1 -> requests.attempt("a scrub", this::scrub);
            default -> requests.attempt("a collection", this::collect);
        }
    }

    private void move() {
        String bucket = world.pick(Story.BUCKETS);
        String pool = world.pick(List.of("first", "second"));
        Maintenance.MoveReport report =
                requests.ask(store -> store.maintenance().moveBucket(bucket, pool, Progress.NONE));
        requests.count("objects moved", report.objects());
    }

    private void scrub() {
        var options = new Maintenance.ScrubOptions(0.5, world.chance(0.5));
        Maintenance.ScrubReport report =
                requests.ask(store -> store.maintenance().scrub(options, _ -> {}, Progress.NONE));
        requests.noneInCalm("a scrub", report.clean() ? List.of() : List.of(report.toString()));
    }

    void collect() {
        Maintenance.CollectReport report =
                requests.ask(store -> store.maintenance().collect(AT_ONCE, Progress.NONE));
        requests.count("packs collected", report.droppedPacks() + report.rewrittenPacks());
        requests.noneInCalm("a collection", report.problems());
    }
}
