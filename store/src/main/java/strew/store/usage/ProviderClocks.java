package strew.store.usage;

import static strew.store.config.SafetyTimings.CLOCK_TOLERANCE;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// What time it is by the providers' last answers.
///
/// @param times by the names of the clouds that have given one
/// @param remote how many clouds should give one
public record ProviderClocks(Map<String, Instant> times, int remote) {
    /// A time, and the clouds that agree on it.
    record Majority(Instant time, List<String> clouds) {}

    /// Empty unless more than half agree. A cloud that has not answered counts against.
    Optional<Majority> majority() {
        return times.values().stream()
                .sorted()
                .skip(times.size() / 2)
                .findFirst()
                .map(median -> new Majority(median, agreeingWith(median)))
                .filter(most -> 2 * most.clouds().size() > Math.max(remote, times.size()));
    }

    private List<String> agreeingWith(Instant time) {
        return Maps.filterValues(times, each -> agree(each, time)).keySet().stream()
                .sorted()
                .toList();
    }

    static boolean agree(Instant one, Instant other) {
        return Duration.between(one, other).abs().compareTo(CLOCK_TOLERANCE) <= 0;
    }
}
