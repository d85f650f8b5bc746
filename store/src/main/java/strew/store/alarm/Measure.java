package strew.store.alarm;

import java.time.Duration;
import java.util.function.ToDoubleFunction;

/// The ways in which a [Loss] is weighed. Each gives a share of the bucket, by count or by bytes, whichever is
/// larger.
enum Measure {
    /// All that went in a day. A fast rotation replaces everything too, so it counts only for settled versions.
    GONE,
    /// What was overwritten, or deleted with nothing in its place. Over more than a day, only for settled
    /// versions.
    HARMED,
    /// What was deleted with nothing in its place, over any time.
    SHRUNK;

    /// A loss below both of these is never an alarm.
    static final int LEAST_VERSIONS = 50;

    static final long LEAST_BYTES = 8 << 20;

    /// Short of a day, so that two runs of a nightly job never fall into one.
    static final long NIGHT = Duration.ofHours(20).toMillis();

    private static final long SETTLED_AGE = Duration.ofDays(2).toMillis();

    /// Whether the bucket's versions had mostly been there for days.
    static boolean settled(Loss loss) {
        return loss.held().meanAge(loss.time()) >= SETTLED_AGE;
    }

    /// Whether it can raise the alarm for a loss that took so many milliseconds.
    boolean applies(Loss loss, long span) {
        return switch (this) {
            case GONE -> span <= NIGHT && settled(loss);
            case HARMED -> span <= NIGHT || settled(loss);
            case SHRUNK -> true;
        };
    }

    /// Zero for a loss that is too small to matter.
    double share(Loss loss) {
        double count = part(loss, Amount::count);
        double bytes = bytes(loss);
        return Math.max(
                count >= LEAST_VERSIONS ? count / loss.held().count() : 0,
                bytes >= LEAST_BYTES ? bytes / loss.held().bytes() : 0);
    }

    /// The share to remember. What a nearly empty bucket does says little.
    double lesson(Loss loss) {
        return Math.max(
                part(loss, Amount::count) / Math.max(LEAST_VERSIONS, loss.held().count()),
                bytes(loss) / Math.max(LEAST_BYTES, loss.held().bytes()));
    }

    /// Replacing one large object is what a nightly dump does.
    private double bytes(Loss loss) {
        return this == SHRUNK || loss.lost().spread() ? part(loss, Amount::bytes) : 0;
    }

    private double part(Loss loss, ToDoubleFunction<Amount> unit) {
        double lost = unit.applyAsDouble(loss.lost());
        double shrunk = Math.max(0, unit.applyAsDouble(loss.held().minus(loss.left())));
        return switch (this) {
            case GONE -> lost;
            case HARMED -> Math.min(lost, shrunk + unit.applyAsDouble(loss.overwritten()));
            case SHRUNK -> Math.min(lost, shrunk);
        };
    }
}
