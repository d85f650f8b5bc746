package strew.store.alarm;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;

/// What a bucket usually loses, and so what is far more than that.
///
/// An attacker cannot cheaply raise it. A loss is judged by the days before it began, a share is usual only once
/// it has been seen on two days, and one above three quarters is learnt only by raising the alarm.
///
/// @param since removals before this recorded time have been dealt with
@StoredRecord(version = 1)
record Usual(long since, List<Peak> peaks) {
    static final Key ALL = Table.SETTING.key().with("usual/");
    static final Usual NONE = new Usual(0, List.of());

    /// The least share that can raise the alarm. It takes more of young versions, and more in a prune.
    static final double HALF = 0.5;

    private static final double MOST = 0.75;
    private static final double NEARLY_ALL = 0.9;
    private static final double LEEWAY = 1.5;
    private static final long DAY = Duration.ofDays(1).toMillis();

    /// Long enough for a monthly job to be seen twice.
    private static final int DAYS_KEPT = 100;

    /// The largest loss that began on a day since 1970.
    record Peak(long day, Measure measure, int percent) {}

    /// Whether a loss is far more than is usual, given the times of its first removal and of its end.
    boolean exceededBy(Loss loss, long began, long end) {
        long span = end - loss.time();
        double least = Measure.settled(loss) ? (isPrune(loss) ? MOST : HALF) : (isPrune(loss) ? NEARLY_ALL : MOST);
        return Stream.of(Measure.values()).anyMatch(measure -> {
            double usual = share(measure, began);
            if (measure == Measure.HARMED && span > Measure.NIGHT) {
                usual *= LEEWAY * Math.ceilDiv(span, DAY);
            }
            // The alarm is for a loss that leaves under half of what is usually left.
            return measure.applies(loss, span)
                    && usual < NEARLY_ALL
                    && measure.share(loss) >= Math.max(least, (1 + usual) / 2);
        });
    }

    /// A prune deletes old versions, and leaves newer ones.
    private static boolean isPrune(Loss loss) {
        return 2 * loss.overwritten().count() < loss.lost().count()
                && loss.lost().meanAgeOfBytes(loss.time())
                        >= LEEWAY * loss.left().meanAgeOfBytes(loss.time());
    }

    private double share(Measure measure, long before) {
        return peaks.stream()
                        .filter(peak -> peak.measure() == measure && peak.day() < before / DAY)
                        .map(Peak::percent)
                        .sorted(Comparator.reverseOrder())
                        .skip(1)
                        .findFirst()
                        .orElse(0)
                / 100.0;
    }

    /// With a loss that began at a time.
    ///
    /// @param noticed whether the alarm stands
    Usual learning(Measure measure, Loss loss, long began, long now, boolean noticed) {
        double share = measure.lesson(loss);
        if (!noticed && measure.applies(loss, now - loss.time())) {
            share = Math.min(share, Math.max(MOST, share(measure, began)));
        }
        var peak = new Peak(began / DAY, measure, (int) (100 * share));
        List<Peak> all = new ArrayList<>(peaks);
        all.removeIf(each -> each.day() < now / DAY - DAYS_KEPT || each.day() > now / DAY);
        if (peak.percent() > 0
                && all.stream().noneMatch(each -> rivals(each, peak) && each.percent() >= peak.percent())) {
            all.removeIf(each -> rivals(each, peak));
            all.add(peak);
        }
        return new Usual(since, all);
    }

    private static boolean rivals(Peak one, Peak other) {
        return one.day() == other.day() && one.measure() == other.measure();
    }

    /// Once all that has gone so far has been dealt with.
    Usual settledAt(long recorded) {
        return new Usual(recorded, peaks);
    }

    /// Without what an attack that began at this time has taught.
    Usual forgetting(long began) {
        return new Usual(
                since, peaks.stream().filter(peak -> peak.day() < began / DAY).toList());
    }
}
