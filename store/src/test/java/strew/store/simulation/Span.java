package strew.store.simulation;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/// The true times between which the store may have dated a change, both included. Its clock may round by a millisecond.
record Span(Instant from, Instant to) {
    static Span since(World world, Instant began) {
        return new Span(
                began.truncatedTo(ChronoUnit.MILLIS).minusMillis(1),
                world.now().truncatedTo(ChronoUnit.MILLIS).plusMillis(1));
    }

    /// A moment is the state before anything dated in its millisecond.
    boolean precedes(Instant moment) {
        return to.isBefore(moment);
    }

    boolean mayPrecede(Instant moment) {
        return from.isBefore(moment);
    }

    boolean contains(Instant time) {
        return !time.isBefore(from) && !time.isAfter(to);
    }
}
