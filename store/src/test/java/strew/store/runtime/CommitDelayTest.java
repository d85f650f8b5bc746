package strew.store.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

class CommitDelayTest {
    private final CommitDelay gathering = new CommitDelay(new Burst());
    private int stillToCome;
    private Duration clock = Duration.ZERO;

    @Test
    void aLoneWriterNeverWaits() {
        for (int write = 0; write < 3; write++) {
            assertThat(leave(1, 0)).isZero();
        }
    }

    @Test
    void afterACrowdItWaitsUntilNobodyElseComes() {
        assertThat(leave(5, 0)).isZero();
        assertThat(leave(0, 0)).isZero();

        assertThat(leave(1, 3)).isEqualTo(Duration.ofMillis(4));
        assertThat(stillToCome).isZero();
        assertThat(leave(1, 0)).isEqualTo(Duration.ofMillis(1));
        assertThat(leave(1, 0)).isZero();
    }

    @Test
    void anEndlessStreamHoldsAGroupBackOnlySoLong() {
        leave(2, 0);

        assertThat(leave(1, Integer.MAX_VALUE)).isEqualTo(Duration.ofMillis(10));
    }

    @Test
    void aCrowdOfLongAgoIsForgotten() {
        leave(5, 0);
        clock = clock.plusSeconds(1);

        assertThat(leave(1, 0)).isZero();
    }

    /// How long the next group waits.
    private Duration leave(int present, int coming) {
        for (int writer = 0; writer < present; writer++) {
            gathering.arrive();
        }
        stillToCome = coming;
        Duration before = clock;
        gathering.await();
        return clock.minus(before);
    }

    /// One writer arrives during each sleep, while any are still to come.
    private final class Burst implements Host {
        @Override
        public boolean await(CompletableFuture<?> future, Duration limit) {
            clock = clock.plus(limit);
            if (stillToCome > 0) {
                stillToCome--;
                gathering.arrive();
            }
            return false;
        }

        @Override
        public long nanoTime() {
            return clock.toNanos();
        }

        @Override
        public Instant now() {
            throw new UnsupportedOperationException();
        }

        @Override
        public RandomGenerator random() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Thread start(String name, Runnable work) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void compute(int count, IntConsumer work) {
            throw new UnsupportedOperationException();
        }
    }
}
