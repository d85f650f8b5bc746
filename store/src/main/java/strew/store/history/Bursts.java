package strew.store.history;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.store.History;

/// Sums up removals, which come in the order of their keys, by when, by whom and how.
final class Bursts {
    private static final int MOST = 500;
    private static final long PERIOD_MILLIS = Duration.ofMinutes(10).toMillis();

    private record Group(
            long period, History.Cause cause, @Nullable String by) {}

    private final NavigableMap<Group, History.Burst> groups = new TreeMap<>(Comparator.comparingLong(Group::period)
            .thenComparing(Group::cause)
            .thenComparing(group -> String.valueOf(group.by())));

    private boolean complete = true;

    void add(History.Removal removal) {
        groups.merge(
                new Group(removal.time().toEpochMilli() / PERIOD_MILLIS, removal.cause(), removal.by()),
                new History.Burst(removal.time(), removal.time(), removal.by(), removal.cause(), 1, removal.size()),
                (one, other) -> new History.Burst(
                        Comparators.min(one.first(), other.first()),
                        Comparators.max(one.last(), other.last()),
                        one.by(),
                        one.cause(),
                        one.versions() + other.versions(),
                        one.bytes() + other.bytes()));
        if (groups.size() > MOST) {
            groups.pollFirstEntry();
            complete = false;
        }
    }

    /// @param all whether every removal has been added
    History.Timeline timeline(boolean all) {
        List<History.Burst> newestFirst = groups.values().stream()
                .sorted(Comparator.comparing(History.Burst::first).reversed())
                .toList();
        return new History.Timeline(newestFirst, all && complete);
    }
}
