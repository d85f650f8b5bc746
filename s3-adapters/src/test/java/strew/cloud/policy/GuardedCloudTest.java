package strew.cloud.policy;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.CloudContract.assertFails;
import static strew.cloud.CloudException.Kind.CANCELLED;
import static strew.cloud.CloudException.Kind.TRANSIENT;

import com.google.common.base.Stopwatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.ForwardingCloud;
import strew.cloud.directory.DirectoryCloud;

class GuardedCloudTest {
    private static final BlobContent KILOBYTE = BlobContent.of(new byte[1000]);
    private static final Duration SHORT = Duration.ofMillis(300);
    private static final Duration LONG = Duration.ofMinutes(1);

    private final AtomicInteger tries = new AtomicInteger();

    @TempDir
    Path root;

    private interface Fault {
        void strike() throws CloudException;
    }

    @Test
    void givesUpOnADeadCloudAfterFourTriesOrOneIfUrgent() {
        try (Cloud cloud = guard(CloudLimits.DEFAULT, () -> {
            throw new CloudException(TRANSIENT, "down");
        })) {
            assertFails(TRANSIENT, () -> cloud.delete("a"));
            assertThat(tries).hasValue(4);
            assertFails(TRANSIENT, () -> cloud.urgent().delete("a"));
            assertThat(tries).hasValue(5);
        }
    }

    @Test
    void waitsAtLeastAsLongAsTheServerAsks() throws Exception {
        try (Cloud cloud = guard(CloudLimits.DEFAULT, () -> {
            if (tries.get() == 1) {
                throw new CloudException(TRANSIENT, "busy", new Throttled(SHORT));
            }
        })) {
            Stopwatch clock = Stopwatch.createStarted();
            cloud.delete("a");
            assertThat(clock.elapsed()).isGreaterThanOrEqualTo(SHORT);
        }
    }

    @Test
    void stopsRetryingThrottlingAtTheDeadline() {
        try (Cloud cloud = guard(CloudLimits.DEFAULT.withTimeouts(LONG, SHORT), () -> {
            throw new CloudException(TRANSIENT, "busy", new Throttled(Duration.ZERO));
        })) {
            assertFails(TRANSIENT, () -> cloud.delete("a"));
            // The pauses are 50 to 100 ms at first, and double. `RetriesTest` has the exact times.
            assertThat(tries).hasValueBetween(2, 3);
        }
    }

    @Test
    void queuesPastMaxRequestsButLetsUrgentCallsBy() throws Exception {
        Semaphore entered = new Semaphore(0);
        Semaphore gate = new Semaphore(0);
        try (Cloud cloud = guard(CloudLimits.DEFAULT.withMaxRequests(2).withTimeouts(LONG, SHORT), () -> {
                    entered.release();
                    gate.acquireUninterruptibly();
                });
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            try {
                for (int i = 0; i < 2; i++) {
                    var _ = threads.submit(() -> {
                        cloud.delete("a");
                        return null;
                    });
                }
                entered.acquire(2);
                assertThatThrownBy(() -> cloud.put("b", KILOBYTE)).hasMessageContaining("max_requests");
                cloud.urgent().put("c", KILOBYTE);
            } finally {
                gate.release(2);
            }
            threads.shutdown();
            assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            assertThat(cloud.list("", null).blobs())
                    .singleElement()
                    .matches(blob -> blob.name().equals("c"));
        }
    }

    @Test
    void keepsEachDirectionUnderTheBandwidthLimit() throws Exception {
        try (Cloud cloud = guard(CloudLimits.DEFAULT.withBytesPerSecond(10_000), () -> {})) {
            Stopwatch clock = Stopwatch.createStarted();
            for (int i = 0; i < 4; i++) {
                cloud.put("a", KILOBYTE);
            }
            assertThat(clock.elapsed()).isGreaterThanOrEqualTo(SHORT);

            clock.reset().start();
            for (int i = 0; i < 2; i++) {
                cloud.getWhole("a", 1000);
                cloud.get("a", 0, 1000);
            }
            assertThat(clock.elapsed()).isGreaterThanOrEqualTo(SHORT);
        }
    }

    @Test
    void aWaitForBandwidthCanBeCancelledAndUrgentCallsSkipIt() throws Exception {
        try (Cloud cloud = guard(CloudLimits.DEFAULT.withBytesPerSecond(1), () -> {})) {
            cloud.put("a", KILOBYTE);
            FutureTask<Void> waiting =
                    new FutureTask<>(() -> assertFails(CANCELLED, () -> cloud.put("b", KILOBYTE)), null);
            Thread caller = Thread.startVirtualThread(waiting);
            cloud.urgent().put("c", KILOBYTE);
            caller.interrupt();
            waiting.get();
            assertThat(root.resolve("b")).doesNotExist();
        }
    }

    @Test
    void sparesASlowTransferButNotATrickle() throws Exception {
        Watchdog watchdog = new Watchdog("test", Duration.ofSeconds(1));
        assertThat(watchdog.run("read", () -> transfer(64 * 1024))).isEqualTo("done");
        assertFails(TRANSIENT, () -> watchdog.run("read", () -> transfer(1)));
    }

    @Test
    void cutsOffAHungUploadSoonOnALinkThatWasFast() throws Exception {
        BlobContent large = BlobContent.of(new byte[64 << 20]);
        Cloud hanging = new ForwardingCloud(new DirectoryCloud(root)) {
            @Override
            public String put(String name, BlobContent content) {
                TransferProgress.current().add(content.length());
                if (name.equals("hung")) {
                    LockSupport.parkNanos(LONG.toNanos());
                }
                return "";
            }
        };
        try (Cloud cloud = new GuardedCloud(hanging, "test", CloudLimits.DEFAULT.withTimeouts(SHORT, SHORT))) {
            cloud.put("quick", large);
            assertThatThrownBy(() -> cloud.urgent().put("hung", large)).hasMessageContaining("no answer");
            assertThat(cloud.bytesMoved()).as("what only filled a buffer").isZero();
        }
    }

    @Test
    void largeCallsWaitOutASlowLinkAndLeaveASlotForSmallOnes() throws Exception {
        Slots slots = new Slots(8);
        for (int i = 0; i < 7; i++) {
            assertThat(slots.acquire(1 << 20, Duration.ZERO)).isTrue();
        }
        FutureTask<Boolean> eighth = new FutureTask<>(() -> slots.acquire(1 << 20, Duration.ZERO));
        Thread caller = Thread.startVirtualThread(eighth);
        while (caller.getState() == Thread.State.RUNNABLE) {
            caller.join(1);
        }
        assertThat(eighth).isNotDone();
        assertThat(slots.acquire(1000, Duration.ZERO)).isTrue();
        slots.release(1 << 20);
        assertThat(eighth.get()).isTrue();
    }

    @Test
    void triesAgainAfterAFirstTryThatOutlastedTheDeadline() throws Exception {
        try (Cloud cloud = guard(CloudLimits.DEFAULT.withTimeouts(LONG, SHORT), () -> {
            if (tries.get() == 1) {
                sleepUninterruptibly(SHORT);
                throw new CloudException(TRANSIENT, "reset");
            }
        })) {
            cloud.delete("a");
            assertThat(tries).hasValue(2);
        }
    }

    private static String transfer(int bytesPerStep) {
        for (int step = 0; step < 80; step++) {
            TransferProgress.current().add(bytesPerStep);
            sleepUninterruptibly(Duration.ofMillis(25));
        }
        return "done";
    }

    /// The fault strikes each try at a delete.
    private Cloud guard(CloudLimits limits, Fault fault) {
        Cloud faulty = new ForwardingCloud(new DirectoryCloud(root)) {
            @Override
            public void delete(String name) throws CloudException {
                tries.incrementAndGet();
                fault.strike();
            }
        };
        return new GuardedCloud(faulty, "test", limits);
    }
}
