package strew.cloud.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.CloudException.Kind.TRANSIENT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import strew.cloud.CloudException;

class RetriesTest {
    private static final Duration DEADLINE = Duration.ofMinutes(2);

    private final Retries.Timer timer = new VirtualTimer();
    private final Retries retries = new Retries(timer, DEADLINE);

    @Test
    void throttlingIsRetriedUntilTheDeadlineAndNoLonger() {
        List<Duration> tries = timesOfTries(retries, Duration.ZERO);

        assertThat(tries.getLast()).isBetween(DEADLINE.minusMillis(6400), DEADLINE);
        assertThat(tries).as("the pauses grow").hasSizeLessThan(50);
    }

    @Test
    void aServersPauseIsKeptAndNoneIsBegunThatWouldPassTheDeadline() {
        assertThat(timesOfTries(retries, Duration.ofSeconds(50)))
                .map(Duration::toSeconds)
                .containsExactly(0L, 50L, 100L);
        assertThat(Duration.ofNanos(timer.nanoTime())).hasSeconds(100);
    }

    @Test
    void anUrgentCallCutsAServersPauseShortAndGivesUpInFiveSeconds() {
        List<Duration> tries = timesOfTries(retries.urgent(), Duration.ofSeconds(50));

        assertThat(tries.get(1)).hasMillis(400);
        assertThat(tries.getLast()).isBetween(Duration.ofMillis(4600), Duration.ofSeconds(5));
    }

    /// Runs a call that is always throttled.
    private List<Duration> timesOfTries(Retries policy, Duration retryAfter) {
        List<Duration> tries = new ArrayList<>();
        var busy = new CloudException(TRANSIENT, "busy", new Throttled(retryAfter));
        assertThatThrownBy(() -> policy.run(_ -> {
                    tries.add(Duration.ofNanos(timer.nanoTime()));
                    assertThat(tries).hasSizeLessThan(1000);
                    throw busy;
                }))
                .isSameAs(busy);
        return tries;
    }

    private static final class VirtualTimer implements Retries.Timer {
        private final RandomGenerator random = new SplittableRandom(1);
        private long now;

        @Override
        public long nanoTime() {
            return now;
        }

        @Override
        public void sleep(Duration time) {
            now += time.toNanos();
        }

        @Override
        public RandomGenerator random() {
            return random;
        }
    }
}
