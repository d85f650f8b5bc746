package strew.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitsTest {
    private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 10, 51, 130})
    void givesUpNoSoonerThanTheLimit(int millis) throws Exception {
        long limit = TimeUnit.MILLISECONDS.toNanos(millis);
        long began = System.nanoTime();

        assertThat(Waits.await(new CompletableFuture<>(), limit)).isFalse();
        assertThat(System.nanoTime() - began).isGreaterThanOrEqualTo(limit);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 120})
    void seesEveryKindOfEndBeforeTheSharedTimerAndAfterIt(int millis) throws Exception {
        var later = CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS);
        var done = new CompletableFuture<String>();
        var failed = new CompletableFuture<String>();
        var cancelled = new CompletableFuture<String>();

        later.execute(() -> done.complete("done"));
        assertThat(Waits.await(done, MINUTE)).isTrue();
        later.execute(() -> failed.completeExceptionally(new IOException()));
        assertThat(Waits.await(failed, MINUTE)).isTrue();
        later.execute(() -> cancelled.cancel(false));
        assertThat(Waits.await(cancelled, MINUTE)).isTrue();
    }

    @Test
    void anInterruptEndsTheWait() {
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> Waits.await(new CompletableFuture<>(), MINUTE))
                .isInstanceOf(InterruptedException.class);
    }
}
