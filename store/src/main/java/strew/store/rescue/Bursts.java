package strew.store.rescue;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/// Counts events of one kind by the minute, and joins the minutes that follow each other.
final class Bursts {
    /// Over two months of events in every minute. The oldest go first.
    private static final int MOST_MINUTES = 100_000;

    private static final int LONGEST_PAUSE_MINUTES = 2;

    record Burst(Instant first, Instant last, long count) {
        Burst join(Burst other) {
            return new Burst(
                    Comparators.min(first, other.first), Comparators.max(last, other.last), count + other.count);
        }
    }

    private final NavigableMap<Long, Burst> minutes = new TreeMap<>();

    void add(Instant time, long count) {
        if (count > 0) {
            minutes.merge(time.getEpochSecond() / 60, new Burst(time, time, count), Burst::join);
        }
        if (minutes.size() > MOST_MINUTES) {
            minutes.pollFirstEntry();
        }
    }

    /// Takes in another cloud's count of the same events.
    void overlay(Bursts other) {
        other.minutes.forEach((minute, burst) -> minutes.merge(minute, burst, (one, two) -> {
            Burst both = one.join(two);
            return new Burst(both.first(), both.last(), Math.max(one.count(), two.count()));
        }));
    }

    /// The oldest first. Where most minutes have events, only those with twice the usual number count.
    List<Burst> all() {
        long usual = usual();
        List<Burst> bursts = new ArrayList<>();
        for (Burst next : minutes.values()) {
            if (next.count() <= 2 * usual) {
                continue;
            }
            boolean follows = !bursts.isEmpty()
                    && Duration.between(bursts.getLast().last(), next.first()).toMinutes() < LONGEST_PAUSE_MINUTES;
            bursts.add(follows ? bursts.removeLast().join(next) : next);
        }
        return bursts;
    }

    /// The median minute's count, over a day at least.
    private long usual() {
        long span = minutes.isEmpty() ? 0 : minutes.lastKey() - minutes.firstKey();
        return minutes.values().stream()
                .map(Burst::count)
                .sorted(Comparator.reverseOrder())
                .skip(Math.max(span, Duration.ofDays(1).toMinutes()) / 2)
                .findFirst()
                .orElse(0L);
    }
}
