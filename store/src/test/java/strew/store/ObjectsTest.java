package strew.store;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.StoreException.Reason.BUCKET_EXISTS;
import static strew.store.StoreException.Reason.BUCKET_NOT_EMPTY;
import static strew.store.StoreException.Reason.NO_SUCH_BUCKET;
import static strew.store.StoreException.Reason.NO_SUCH_KEY;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.engine.Engine;

class ObjectsTest extends StoreTest {
    @Test
    void objectsOfEverySizeComeBackAfterARestart() {
        int[] sizes = {0, 1, 31, 4095, 16384, 16385, 70_000, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, 9_000_000};
        for (int size : sizes) {
            assertThat(test.put("k" + size, random(size, size)).size()).isEqualTo(size);
        }
        test.start();
        for (int size : sizes) {
            assertThat(test.get("k" + size)).isEqualTo(random(size, size));
        }
        assertThat(test.store.status().objects()).isEqualTo(sizes.length);
        assertThat(test.store.status().logicalBytes())
                .isEqualTo(Arrays.stream(sizes).sum());
        assertThat(test.store.status().storedBytes()).isEqualTo(test.packBytes());
    }

    @Test
    void anyRangeIsRight() {
        byte[] bytes = random(1, 6_000_000);
        test.put("k", bytes);
        Random random = new Random(2);
        try (OpenObject object = test.store.objects().open(BUCKET, "k")) {
            for (int i = 0; i < 100; i++) {
                int from = random.nextInt(bytes.length);
                int to = Math.min(bytes.length, from + random.nextInt(1 << random.nextInt(24)));
                assertThat(TestStore.read(object, from, to - from)).isEqualTo(Arrays.copyOfRange(bytes, from, to));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 0, 10, 5_000_000})
    void aWrongGuessOfTheSizeChangesNothing(long guess) throws IOException {
        byte[] bytes = random(3, 1_500_000);
        test.put("first", bytes);
        long stored = test.packBytes();
        try (Draft draft = test.store.objects().write(BUCKET, "tenant", new ByteArrayInputStream(bytes), guess)) {
            test.store.objects().put(draft, "k", PLAIN, Precondition.NONE);
        }
        assertThat(test.get("k")).isEqualTo(bytes);
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    @Test
    void aCutBodyLeavesTheOldObjectAndHoldsNoMemory() {
        test.put("k", random(1, 1000));
        InputStream cut = new SequenceInputStream(new ByteArrayInputStream(random(2, 1_100_000)), new InputStream() {
            @Override
            public int read() throws IOException {
                throw new IOException("cut");
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return read();
            }
        });
        assertThatThrownBy(() -> test.store.objects().write(BUCKET, "tenant", cut, -1))
                .hasMessage("cut");
        assertThat(test.get("k")).isEqualTo(random(1, 1000));
        test.put("again", random(2, 1_100_000));
        assertThat(test.get("again")).isEqualTo(random(2, 1_100_000));
        assertThat(((Engine) test.store).memoryInUse()).isZero();
    }

    @Test
    void exactlyOneOfManyConditionalWritesWins() throws InterruptedException {
        AtomicInteger winner = new AtomicInteger(-1);
        AtomicInteger refused = new AtomicInteger();
        List<Thread> writers = IntStream.range(0, 16)
                .mapToObj(i -> Thread.startVirtualThread(() -> {
                    try (Draft draft = test.draft(BUCKET, random(i, 100))) {
                        test.store.objects().put(draft, "k", PLAIN, current -> checkState(current == null));
                        winner.set(i);
                    } catch (IllegalStateException _) {
                        refused.incrementAndGet();
                    }
                }))
                .toList();
        for (Thread writer : writers) {
            writer.join();
        }
        assertThat(refused).hasValue(15);
        assertThat(test.get("k")).isEqualTo(random(winner.get(), 100));
    }

    @Test
    void aCopyMovesNoDataAndOutlivesItsSource() {
        test.put("from", random(1, 500_000));
        test.store.buckets().create("other", "owner", "tenant");
        long stored = test.packBytes();
        try (OpenObject source = test.store.objects().open(BUCKET, "from")) {
            test.store.objects().copy(source, "other", "to", "tenant", PLAIN, Precondition.NONE);
            test.delete("from");
            test.store.objects().copy(source, "other", "late", "tenant", PLAIN, Precondition.NONE);
        }
        assertThat(test.packBytes()).isEqualTo(stored);
        assertThat(test.get("other", "to")).isEqualTo(random(1, 500_000));
        assertThat(test.get("other", "late")).isEqualTo(random(1, 500_000));
        assertFails(NO_SUCH_KEY, "key", () -> test.get("from"));
    }

    @Test
    void aBucketGoesOnlyWhenEmptyAndTakesNoLateWrite() {
        assertFails(BUCKET_EXISTS, "exists", test::withBucket);
        test.put("k", random(1, 10));
        Upload upload = test.store.uploads().create(BUCKET, "u", new TreeMap<>());
        assertFails(BUCKET_NOT_EMPTY, "not empty", () -> test.store.buckets().delete(BUCKET));
        assertThat(test.store.uploads().get(BUCKET, "u", upload.id())).isEqualTo(upload);
        test.store
                .objects()
                .deleteAll(
                        BUCKET, Stream.of("k", "k", "absent").map(Deletion::of).toList());
        try (Draft late = test.draft(BUCKET, random(2, 10))) {
            test.store.buckets().delete(BUCKET);
            test.withBucket();
            assertFails(NO_SUCH_BUCKET, "bucket", () -> test.store.objects().put(late, "k", PLAIN, Precondition.NONE));
        }
        assertThat(test.store.status().objects()).isZero();
    }

    @Test
    void manyLargeTransfersShareASmallBudget() {
        TestStore small = another(3, 4);
        small.tuning = TestStore.TUNING
                .withMemoryBudget(3 << 20)
                .withRecipeCacheBytes(0)
                .withPackBytes(4 << 20)
                .withLease(Duration.ofSeconds(2))
                .withGreedyReads(true);
        small.start().withBucket();
        List<Future<byte[]>> reads;
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            reads = IntStream.range(0, 6)
                    .mapToObj(i -> threads.submit(() -> {
                        small.put("k" + i, random(i, 3_000_000));
                        return small.get("k" + i);
                    }))
                    .toList();
        }
        for (int i = 0; i < reads.size(); i++) {
            assertThat(reads.get(i).resultNow()).isEqualTo(random(i, 3_000_000));
        }
        assertThat(((Engine) small.store).memoryInUse()).isZero();
    }
}
