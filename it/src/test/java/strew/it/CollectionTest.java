package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import strew.it.harness.Child;
import strew.it.harness.CloudFolder;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Outcome;
import strew.it.harness.RawRequest;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.it.harness.StopAtFirstFailure;
import strew.it.harness.Wire;

/// `strew gc` frees what was deleted, beside uploads of the same content.
@TestInstance(Lifecycle.PER_CLASS)
@TestMethodOrder(OrderAnnotation.class)
@ExtendWith(StopAtFirstFailure.class)
class CollectionTest {
    private static final int OBJECTS = 128;
    private static final int SIZE = 128 * KIB;
    private static final int RACERS = 3;
    private static final int SLOW_SEED = -1;
    private static final int SLOW_SIZE = 4 * MIB;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();
    private Gateway gateway;

    @BeforeAll
    void serve() throws Exception {
        gateway = layout.fourFolders(3).packSize(MIB).serveNewStore();
    }

    @Test
    @Order(1)
    void keepsHistoryAndBlobsForTheSchedulesGraceUnlessToldOtherwise() throws Exception {
        model.put(gateway, "deleted", 3 * MIB);
        model.delete(gateway, "deleted");

        gateway.abandon(Samples.random(-2, 3 * MIB));
        sandbox.strew("gc").assertReport(0, "Deleted     0 B", "Waiting", "History keeps 1 version");
        assertThat(storedBytes()).isGreaterThan(8 * MIB);
        sandbox.strew("gc", "--grace", "0s").assertReport(0, "1 version of history, holding 3 MiB");
        assertThat(storedBytes()).isLessThan(100 * KIB);
    }

    @Test
    @Order(2)
    void leavesLittleMoreThanTheLiveSharesWhileUploadsRaceIt() throws Exception {
        // Written at once, the objects share packs, so that deleting leaves those sparse and not just empty.
        inParallel(8, OBJECTS, i -> model.put(gateway, "object/" + i, i, SIZE));
        inParallel(8, OBJECTS, i -> {
            if (i % 4 != 0) {
                model.delete(gateway, "object/" + i);
            }
        });
        model.put(gateway, "slow", SLOW_SEED, SLOW_SIZE);
        model.delete(gateway, "slow");
        assertThat(storedBytes()).isGreaterThan(4 * liveShares());
        List<Path> packs = layout.packs();

        sandbox.strew("gc", "--grace", "0s", "--dry-run").assertReport(0, "The plan", "Drop", "Rewrite", "Reclaim");
        assertThat(layout.packs()).isEqualTo(packs);

        Outcome collection = collectBesideUploads();
        assertThat(collection.out()).containsPattern("Rewrote +[1-9]");
        assertThat(storedBytes()).as(collection.out()).isLessThanOrEqualTo(liveShares() * 5 / 4);
        model.assertExactly(gateway);
        layout.folder("a").suffer(Fault.REMOVED);
        model.assertExactly(gateway);
    }

    /// One upload begins before the collection and ends inside it, so it counts on chunks that the first mark finds
    /// dead. It also holds the collection up, so that the others meet condemned packs however fast the machine.
    private Outcome collectBesideUploads() throws Exception {
        RawRequest.Signed slow = new RawRequest(gateway, "PUT", "/" + BUCKET + "/slow")
                .body(Samples.random(SLOW_SEED, SLOW_SIZE))
                .sign();
        try (var wire = new Wire(gateway.url())) {
            wire.send(slow.head());
            wire.send(Arrays.copyOf(slow.body(), SLOW_SIZE - 1));
            Child collection = sandbox.startStrew("gc", "--grace", "0s");
            String job = gateway.admin().awaitJob();
            Eventually.until(
                    "the collection waits for the slow upload",
                    () -> gateway.admin().get(job).at("/step/name").asString().equals("waiting for earlier writes"));
            var raced = new AtomicInteger();
            inParallel(RACERS, 4 * RACERS, _ -> race(raced.getAndIncrement()));

            wire.send(new byte[] {slow.body()[SLOW_SIZE - 1]});
            assertThat(wire.reply().status()).isEqualTo(200);
            model.acknowledged("slow", SLOW_SEED, SLOW_SIZE);
            inParallel(RACERS, RACERS, _ -> {
                while (collection.process().isAlive()) {
                    race(raced.getAndIncrement());
                }
            });
            return collection.await().assertSuccess();
        }
    }

    /// Uploads both deleted content and kept content, but never so much that little is left to free.
    private void race(int number) {
        int content = number % (OBJECTS / 4);
        model.put(gateway, "racer/" + content, content, SIZE);
    }

    private long liveShares() {
        return model.distinctBytes() * 4 / 3;
    }

    /// All that is on the clouds, the journal included, less the 4 KiB to which each of its segments is padded.
    private long storedBytes() throws IOException {
        CloudFolder clouds = new CloudFolder(sandbox.path("clouds"));
        long segments = clouds.files().stream()
                .filter(file -> file.getParent().endsWith("journal"))
                .count();
        return clouds.bytes() - segments * 4 * KIB;
    }

    private static void inParallel(int width, int count, IntConsumer work) throws Exception {
        try (var threads = Executors.newFixedThreadPool(width)) {
            for (Future<?> task : IntStream.range(0, count)
                    .mapToObj(i -> threads.submit(() -> work.accept(i)))
                    .toList()) {
                task.get();
            }
        }
    }
}
