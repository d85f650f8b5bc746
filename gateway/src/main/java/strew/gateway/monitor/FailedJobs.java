package strew.gateway.monitor;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/// The work that has failed lately and not succeeded since. The list of jobs cannot say, since it forgets its oldest.
final class FailedJobs {
    static final int MOST = 100;

    /// A failure expires after this long, since the same job may never be run again to clear it.
    private static final Duration MEMORY = Duration.ofDays(1);

    private SequencedMap<String, JobSummary> byWork = new LinkedHashMap<>();

    void note(List<JobSummary> jobs) {
        SequencedMap<String, JobSummary> next = new LinkedHashMap<>();
        Stream.concat(byWork.values().stream(), jobs.stream())
                .filter(job -> job.ended() != null)
                .sorted(Comparator.comparing(job -> requireNonNull(job.ended())))
                .forEach(job -> {
                    if (job.failure() != null) {
                        next.putLast(job.work(), job);
                    } else if (job.succeeded()) {
                        next.remove(job.work());
                    }
                });
        while (next.size() > MOST) {
            next.pollFirstEntry();
        }
        byWork = next;
    }

    /// A message for each recent failure, by kind of job and subject.
    Map<String, String> at(Instant time) {
        Map<String, String> reasons = new TreeMap<>();
        byWork.forEach((work, job) -> {
            if (requireNonNull(job.ended()).plus(MEMORY).isAfter(time)) {
                reasons.put(
                        work,
                        "The job \"%s\" failed at %s. At that time: %s"
                                .formatted(work, job.ended().truncatedTo(SECONDS), job.failure()));
            }
        });
        return reasons;
    }
}
