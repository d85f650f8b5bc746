package strew.store.usage;

import static strew.store.config.SafetyTimings.CLOCK_TOLERANCE;
import static strew.store.config.SafetyTimings.GAP_PER_RUNNING_TIME;
import static strew.store.config.SafetyTimings.LONG_GAP;
import static strew.store.config.SafetyTimings.LONG_GAP_WAIT;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import strew.store.catalog.StoredRecord;

/// The store's time, and the steps that it has taken. Every time is in milliseconds of the epoch.
///
/// @param time when it was last saved
/// @param setBack how far it has gone back in all, so that other gateways can follow
/// @param disputed since when no gateway's clock has agreed with it, or 0
/// @param vouched whether the providers agreed with it when they were last heard
@StoredRecord(version = 1)
record ClockState(
        long time, long setBack, long disputed, boolean vouched, List<Gap> gaps, List<Correction> corrections) {
    static final int MOST = 64;
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final long GAP_MEMORY = Duration.ofDays(30).toMillis();

    /// A step forward, which the store did not run through: downtime, sleep, or a wrong clock.
    ///
    /// @param vouched whether `from` was known to be right, so that the step corrected no slow clock
    record Gap(long from, long to, boolean vouched) {
        long length() {
            return to - from;
        }

        boolean isLong() {
            return length() > LONG_GAP.toMillis();
        }

        private Gap moved(long by) {
            return new Gap(from + by, to + by, vouched);
        }
    }

    /// The dates from `from` to `to` were wrong, and `by` puts them right.
    record Correction(long from, long to, long by, Dates dates) {
        /// Which of them. After a step back, the store's time passes through the same dates again.
        enum Dates {
            ALL,
            /// See [ClockState#mark].
            ODD,
            /// Those that have yet to come.
            FUTURE
        }

        boolean spans(long date) {
            return from <= date && date <= to;
        }
    }

    static ClockState beginningAt(long time) {
        return new ClockState(time, 0, 0, false, List.of(), List.of());
    }

    /// The date to give for a time, which may be a millisecond earlier.
    ///
    /// A date that may prove wrong is odd. One that falls among dates that did prove wrong is even, so that
    /// it is never taken for one of those.
    long mark(long now, boolean unsure) {
        if (corrections.stream().anyMatch(each -> each.dates() == Correction.Dates.ODD && each.spans(now))) {
            return now & ~1L;
        }
        return unsure || !gaps.isEmpty() ? (now - 1) | 1 : now;
    }

    long corrected(long recorded, long now) {
        long date = recorded;
        for (Correction each : corrections) {
            boolean applies = each.dates() == Correction.Dates.ALL
                    || (each.dates() == Correction.Dates.ODD && (recorded & 1) == 1);
            date += applies && each.spans(date) ? each.by() : 0;
        }
        for (Correction each : corrections.reversed()) {
            date += date > now && each.by() < 0 && each.spans(date) ? each.by() : 0;
        }
        return date;
    }

    /// The gaps that do not count as time that has passed, newest first. Each waits for time that does count.
    List<Gap> uncounted(long now) {
        List<Gap> uncounted = new ArrayList<>();
        long counted = 0;
        long laterLongGaps = 0;
        long end = now;
        for (Gap gap : gaps.reversed()) {
            counted += Math.max(0, end - gap.to());
            end = gap.from();
            // Each later long gap stands for a day, or a store that runs once a week would wait for years.
            if (gap.isLong()
                    ? counted + laterLongGaps * DAY >= LONG_GAP_WAIT.toMillis()
                    : counted * GAP_PER_RUNNING_TIME >= gap.length()) {
                counted += gap.length();
            } else {
                uncounted.add(gap);
                laterLongGaps += gap.isLong() ? 1 : 0;
            }
        }
        return uncounted;
    }

    /// After a step forward. The dates given from `heldSince` on were behind by as much.
    ClockState forward(long heldSince, long from, long to) {
        List<Gap> all = new ArrayList<>(gaps);
        all.add(new Gap(heldSince, heldSince + to - from, vouched));
        if (all.size() > MOST) {
            // If the oldest does not count yet, the next takes over its length.
            Gap oldest = all.removeFirst();
            if (uncounted(from).contains(oldest)) {
                Gap next = all.getFirst();
                all.set(0, new Gap(next.from() - oldest.length(), next.to(), false));
            }
        }
        List<Correction> held = heldSince < from
                ? List.of(new Correction(heldSince - 1, from, to - from, Correction.Dates.ALL))
                : List.of();
        return new ClockState(to, setBack, 0, vouched, all, with(held));
    }

    /// After a step back that takes back earlier steps forward. Empty if there are none that would explain it.
    Optional<ClockState> undoing(long from, long to) {
        List<Gap> uncounted = uncounted(from);
        List<Gap> all = new ArrayList<>(gaps);
        List<Correction> found = new ArrayList<>();
        long now = from;
        for (int i = all.size() - 1; i >= 0 && now - to > CLOCK_TOLERANCE.toMillis(); i--) {
            Gap gap = all.get(i);
            long step = now - to;
            if (uncounted.contains(gap) || (gap.length() <= 2 * step && step <= 2 * gap.length())) {
                long part = Math.min(gap.length(), step);
                found.add(new Correction(gap.to() - 1, now, -part, Correction.Dates.ODD));
                all.set(i, new Gap(gap.from(), gap.to() - part, gap.vouched()));
                all.subList(i + 1, all.size()).replaceAll(later -> later.moved(-part));
                now -= part;
            }
        }
        all.removeIf(gap -> gap.length() == 0);
        return now - to > CLOCK_TOLERANCE.toMillis()
                ? Optional.empty()
                : Optional.of(new ClockState(now, setBack + from - now, 0, vouched, all, with(found)));
    }

    /// After a step back that nothing explains, so that the store's time must always have been ahead.
    ClockState back(long from, long to) {
        return new ClockState(
                to,
                setBack + from - to,
                0,
                vouched,
                gaps.stream().map(gap -> gap.moved(to - from)).toList(),
                with(List.of(new Correction(to, from, to - from, Correction.Dates.FUTURE))));
    }

    /// After the providers have been heard. Time that they vouch for at both ends has truly passed.
    ClockState heard(boolean agreed) {
        List<Gap> left = gaps.stream().filter(gap -> !(agreed && gap.vouched())).toList();
        return new ClockState(time, setBack, disputed, agreed, left, corrections);
    }

    ClockState withoutGaps() {
        return new ClockState(time, setBack, disputed, vouched, List.of(), corrections);
    }

    /// The same at a later time, without the gaps that no longer matter.
    ClockState at(long now, long disputedSince) {
        List<Gap> uncounted = uncounted(now);
        List<Gap> left = gaps.stream()
                .filter(gap -> now - gap.to() < GAP_MEMORY || uncounted.contains(gap))
                .toList();
        return new ClockState(now, setBack, disputedSince, vouched, left, corrections);
    }

    /// Whether the two differ in nothing but their time.
    boolean sameSteps(ClockState other) {
        return equals(
                new ClockState(time, other.setBack, other.disputed, other.vouched, other.gaps, other.corrections));
    }

    private List<Correction> with(List<Correction> more) {
        var all = ImmutableList.<Correction>builder()
                .addAll(corrections)
                .addAll(more)
                .build();
        return all.subList(Math.max(0, all.size() - MOST), all.size());
    }
}
