package strew.cloud.policy;

import static strew.cloud.CloudException.Kind.TRANSIENT;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.CloudException;

/// When a failed call is tried again.
///
/// Faults get few tries, so that a dead cloud is known within a second. Throttling is retried until the deadline.
public final class Retries {
    private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
    private static final Duration URGENT_DEADLINE = Duration.ofSeconds(5);

    /// The clock and the randomness, which a simulation replaces.
    public interface Timer {
        long nanoTime();

        void sleep(Duration time) throws InterruptedException;

        RandomGenerator random();
    }

    /// One try. The first has the number 0.
    public interface Attempt<T extends @Nullable Object> {
        T run(int number) throws CloudException, InterruptedException;
    }

    static final Timer REAL_TIME = new Timer() {
        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public void sleep(Duration time) throws InterruptedException {
            Thread.sleep(time);
        }

        @Override
        public RandomGenerator random() {
            return ThreadLocalRandom.current();
        }
    };

    private enum Schedule {
        ORDINARY(4, 100, 6_400, Long.MAX_VALUE),
        /// Several tries must fit into one lease, so even a server's `Retry-After` is cut short.
        URGENT(1, 25, 400, 400);

        final int maxFaults;
        final long firstPauseMillis;
        final long longestPauseMillis;
        final Duration longestRetryAfter;

        Schedule(int maxFaults, long firstPauseMillis, long longestPauseMillis, long longestRetryAfterMillis) {
            this.maxFaults = maxFaults;
            this.firstPauseMillis = firstPauseMillis;
            this.longestPauseMillis = longestPauseMillis;
            this.longestRetryAfter = Duration.ofMillis(longestRetryAfterMillis);
        }
    }

    private final Timer timer;
    private final Duration deadline;
    private final Schedule schedule;

    /// No try starts later than `deadline` after the first has failed, which on a slow link may take minutes.
    public Retries(Timer timer, Duration deadline) {
        this(timer, deadline, Schedule.ORDINARY);
    }

    private Retries(Timer timer, Duration deadline, Schedule schedule) {
        this.timer = timer;
        this.deadline = deadline;
        this.schedule = schedule;
    }

    /// For small calls that must be timely: only throttling is retried, sooner, and for a few seconds.
    public Retries urgent() {
        return new Retries(timer, Comparators.min(deadline, URGENT_DEADLINE), Schedule.URGENT);
    }

    public <T extends @Nullable Object> T run(Attempt<T> attempt) throws CloudException, InterruptedException {
        long began = 0;
        long mostMillis = schedule.firstPauseMillis;
        int faults = 0;
        for (int number = 0; ; number++) {
            try {
                return attempt.run(number);
            } catch (CloudException e) {
                if (number == 0) {
                    began = timer.nanoTime();
                }
                Duration pause = Duration.ofMillis(timer.random().nextLong(mostMillis / 2, mostMillis));
                if (e.getCause() instanceof Throttled throttled) {
                    pause = Comparators.max(pause, Comparators.min(throttled.retryAfter(), schedule.longestRetryAfter));
                } else {
                    faults++;
                }
                boolean late = pause.plusNanos(timer.nanoTime() - began).compareTo(deadline) > 0;
                if (e.kind() != TRANSIENT || faults == schedule.maxFaults || late) {
                    throw e;
                }
                LOG.debug("{}; trying again in {} ms", e.getMessage(), pause.toMillis());
                timer.sleep(pause);
                mostMillis = Math.min(2 * mostMillis, schedule.longestPauseMillis);
            }
        }
    }
}
