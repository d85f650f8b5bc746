package strew.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import strew.store.CatalogFault;

class CatalogWatchTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final CatalogWatch watch = new CatalogWatch(Duration.ofMillis(1));

    @Test
    void theStoreStaysOpenForReadsUntilTheDiskWorks() throws InterruptedException {
        var probes = new CountDownLatch(3);
        var works = new AtomicBoolean();
        CompletableFuture<Void> reopen = watch.watch(() -> new CatalogFault("It failed.", false, () -> {
            probes.countDown();
            return works.get();
        }));

        probes.await();
        assertThat(reopen).isNotDone();
        works.set(true);
        assertThat(reopen).succeedsWithin(TIMEOUT);
    }

    @Test
    void aFullCatalogIsReopenedOnlyIfItDoesNotResume() throws InterruptedException {
        var fault = new AtomicReference<CatalogFault>();
        fault.set(new CatalogFault("It is full.", true, () -> {
            fault.set(null);
            return true;
        }));
        var looksSinceItResumed = new CountDownLatch(5);
        CompletableFuture<Void> reopen = watch.watch(() -> {
            if (fault.get() == null) {
                looksSinceItResumed.countDown();
            }
            return fault.get();
        });

        looksSinceItResumed.await();
        assertThat(reopen).isNotDone();
        fault.set(new CatalogFault("It is full.", true, () -> true));
        assertThat(reopen).succeedsWithin(TIMEOUT);
    }
}
