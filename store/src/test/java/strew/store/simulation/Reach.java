package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import strew.store.Maintenance;
import strew.store.StoreException;

/// How far back history should reach, given the collections so far.
final class Reach {
    /// A store rightly keeps more until it has heard the providers again after a jump of its clock.
    private static final Duration DOUBT = Duration.ofSeconds(70);

    private record Running(Instant began, Duration grace) {}

    private final World world;
    private final List<Running> running = new ArrayList<>();
    private Instant kept;
    private Instant ended;

    /// Call it before the store is made.
    Reach(World world) {
        this.world = world;
        this.ended = world.now().minusMillis(1);
        this.kept = ended;
    }

    /// Call it once the store is made.
    void begin() {
        kept = world.now().plusMillis(1);
    }

    Maintenance.CollectReport collect(Duration grace, Supplier<Maintenance.CollectReport> collection) {
        Running run = new Running(world.now(), grace);
        running.add(run);
        try {
            Maintenance.CollectReport report = collection.get();
            if (grace.isZero() || world.clockLastUpset.plus(DOUBT).isBefore(run.began())) {
                ended = Comparators.max(
                        ended, Span.since(world, run.began()).from().minus(grace));
            }
            return report;
        } finally {
            kept = kept();
            running.remove(run);
        }
    }

    /// No collection had the right to end a moment from here on.
    Instant kept() {
        return running.stream()
                .map(run ->
                        Span.since(world, run.began()).to().minus(run.grace()).plusMillis(1))
                .reduce(kept, Comparators::max);
    }

    /// Every earlier moment has been ended.
    Instant ended() {
        return ended;
    }

    /// Whether a request was refused for its moment. It must be for one outside history, and for no other.
    ///
    /// @param endedBefore what [#ended] gave before the request
    boolean refuses(Instant moment, Instant endedBefore, StoreException failure) {
        if (failure == null || !String.valueOf(failure.getMessage()).contains("History reaches from")) {
            assertThat(moment).as("a moment that was not refused").isBetween(endedBefore, world.now());
            return false;
        }
        assertThat(failure.reason()).isEqualTo(StoreException.Reason.REFUSED);
        assertThat(moment.isBefore(kept()) || moment.isAfter(world.now()))
                .as("whether this is right, with all kept since %s: %s", kept(), failure.getMessage())
                .isTrue();
        return true;
    }
}
