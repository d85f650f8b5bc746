package strew.store.rescue;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/// Counts events of one kind in slots of time, and joins the slots that follow each other.
final class Bursts {
    /// The oldest go first.
    private static final int MOST_SLOTS = 100_000;

    private static final Duration LEAST_SPAN = Duration.ofDays(1);

    record Burst(Instant first, Instant last, long count) {
        Burst join(Burst other) {
            return new Burst(
                    Comparators.min(first, other.first), Comparators.max(last, other.last), count + other.count);
        }
    }

    private final Duration slot;
    private final NavigableMap<Long, Burst> slots = new TreeMap<>();

    Bursts(Duration slot) {
        this.slot = slot;
    }

    void add(Instant time, long count) {
        if (count > 0) {
            slots.merge(time.getEpochSecond() / slot.toSeconds(), new Burst(time, time, count), Burst::join);
        }
        if (slots.size() > MOST_SLOTS) {
            slots.pollFirstEntry();
        }
    }

    /// Takes in another cloud's count of the same events.
    void overlay(Bursts other) {
        other.slots.forEach((number, burst) -> slots.merge(number, burst, (one, two) -> {
            Burst both = one.join(two);
            return new Burst(both.first(), both.last(), Math.max(one.count(), two.count()));
        }));
    }

    /// The oldest first. Where most slots have events, only those with over twice the usual number count.
    List<Burst> all() {
        long usual = usual();
        List<Burst> bursts = new ArrayList<>();
        for (Burst next : slots.values()) {
            if (next.count() > 2 * usual) {
                boolean follows = !bursts.isEmpty()
                        && next.first().isBefore(bursts.getLast().last().plus(slot));
                bursts.add(follows ? bursts.removeLast().join(next) : next);
            }
        }
        return bursts;
    }

    /// The median slot's count, the empty ones included.
    private long usual() {
        long span = slots.isEmpty() ? 0 : slots.lastKey() - slots.firstKey();
        return slots.values().stream()
                .map(Burst::count)
                .sorted(Comparator.reverseOrder())
                .skip(Math.max(span, LEAST_SPAN.dividedBy(slot)) / 2)
                .findFirst()
                .orElse(0L);
    }
}
