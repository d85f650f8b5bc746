package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.eventually;
import static strew.store.TestStore.random;

import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.cloud.CloudException;
import strew.store.config.DedupScope;
import strew.store.config.Tuning;
import strew.store.engine.Store;

/// A gateway answers from its catalog only while the clouds show that no other has written, and that costs no read
/// which they can vouch for.
@Tag("slow")
class ReadLeaseTest extends StoreTest {
    private static final byte[] DATA = random(1, 100_000);
    private static final byte[] NEWER = random(2, 1000);
    private static final Tuning PATIENT =
            TestStore.TUNING.withWriteDeadline(Duration.ofHours(1)).withCheckpointBytes(0);

    private final Set<String> outOfReach = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> stalled = new CompletableFuture<>();
    private final CompletableFuture<Void> over =
            new CompletableFuture<Void>().completeOnTimeout(null, 2, TimeUnit.MINUTES);

    @AfterEach
    void endTheStall() {
        over.complete(null);
    }

    @Test
    void aReplacedGatewayAnswersNoReadAndItsAdviceWorks() {
        test.put("k", DATA);
        assertThat(test.get("k")).isEqualTo(DATA);

        replaceAndWrite();

        assertAnswersNothing("run `strew recover` on this one's data directory");
        test.close();
        test.recover(root.resolve("recovery.key"), false);
        assertThat(test.start().get("k")).isEqualTo(NEWER);
        test.put("mine again", DATA);
    }

    @Test
    void norDoesOneThatIsCutOffFromItsClouds() {
        startBehindASwitch().put("k", DATA);
        assertThat(test.get("k")).isEqualTo(DATA);
        outOfReach.addAll(test.cloudNames);

        replaceAndWrite();

        assertAnswersNothing("catalog is current");
        outOfReach.removeAll(Set.of("a", "b"));
        eventually(() -> isUp("a") && isUp("b"));
        assertAnswersNothing("taken over");
    }

    @Test
    void aReadThatItsSuccessorsCollectionOvertakesIsNotCalledDamage() {
        test.put("k", DATA);
        try (OpenObject reading = test.store.objects().open(BUCKET, "k");
                TestStore successor = beside("successor")) {
            successor.recover(root.resolve("recovery.key"), false);
            successor.start().delete("k");
            successor.collect();

            assertFails(UNAVAILABLE, "taken over", () -> TestStore.read(reading, 0, DATA.length));
        }
    }

    /// The recovery is configured with a far shorter lease.
    @Test
    void aRecoveryWaitsOutTheOldGatewaysLease() {
        test.tuning = withLease(Duration.ofSeconds(4));
        startBehindASwitch().put("k", DATA);
        assertThat(test.get("k")).isEqualTo(DATA);
        outOfReach.addAll(test.cloudNames);

        replaceAndWrite();

        assertAnswersNothing("catalog is current");
    }

    /// It lists no higher epoch, since the original is still in the one that the copy knows.
    @Test
    void aCopyOfARunningGatewayServesNothingThatTheOriginalHasChanged() throws IOException {
        test.put("k", DATA);
        test.close();
        try (TestStore original = beside("state").start()) {
            original.put("settled", DATA);
            copyCatalog();
            test.state = "image";
            outOfReach.addAll(Set.of("c", "d"));
            startBehindASwitch();
            assertThat(test.store.objects().head(BUCKET, "k").size()).isEqualTo(DATA.length);

            original.put("k", NEWER);

            assertAnswersNothing("behind the clouds");
        }
    }

    /// The original went on to acknowledge the write, which the image knows only to have begun.
    @ParameterizedTest
    @ValueSource(strings = {"", "put ", "put journal/00000003"})
    void anImageTakenDuringAWriteRefusesOnlyWhatThatWriteChanged(String failingCalls) {
        AtomicBoolean armed = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (cloud.equals("a") && call.startsWith("put journal/") && armed.getAndSet(false)) {
                TestStore.io(this::copyCatalog);
            }
        });
        test.start().put("k", DATA);
        test.put("other", DATA);
        armed.set(true);
        test.delete("k");
        test.close();
        test.state = "image";
        AtomicBoolean failing = new AtomicBoolean(true);
        test.eachCloud = HookedCloud.with((cloud, call) -> HookedCloud.failIf(
                failing.get() && Set.of("c", "d").contains(cloud) && call.startsWith(failingCalls),
                CloudException.Kind.FULL));
        StoredObjects objects = test.start().store.objects();

        assertFails(UNAVAILABLE, "strew recover --read-only", () -> objects.head(BUCKET, "k"));
        assertFails(UNAVAILABLE, "the last write", () -> objects.list(BUCKET, new ListQuery("", "", "", 10)));
        assertThat(objects.head(BUCKET, "other").size()).isEqualTo(DATA.length);
        assertThat(objects.list(BUCKET, new ListQuery("o", "", "", 10)).entries())
                .hasSize(1);

        failing.set(false);
        test.put("new", NEWER);
        assertThat(objects.find(BUCKET, "k", null)).isNull();
    }

    @Test
    void readsUnderALeaseAskNoCloud() {
        Queue<String> listings = new ConcurrentLinkedQueue<>();
        another(3, 4).tuning = withLease(Duration.ofHours(1));
        test.eachCloud = HookedCloud.with((_, call) -> {
            if (call.equals("list epochs/") || call.equals("list journal/")) {
                listings.add(call);
            }
        });
        test.start().withBucket().put("k", DATA);

        listings.clear();
        for (int i = 0; i < 1000; i++) {
            test.store.objects().head(BUCKET, "k");
        }

        assertThat(listings).as("the journal's maintenance alone").hasSizeLessThan(50);
    }

    @Test
    void aPoolIsReadAfterARestartWithTooFewCloudsToWrite() {
        twoPools();

        toggle("d", "e", "f");

        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aCatalogThatTooFewCloudsVouchForIsNotServedThoughAPoolCouldBeRead() throws IOException {
        twoPools();
        copyCatalog();
        toggle("a", "b");
        test.start().store.buckets().create("later", "owner", "tenant");
        test.close();
        toggle("a", "b", "c", "d", "e", "f");
        test.state = "image";

        assertFails(
                UNAVAILABLE,
                "catalog is current",
                () -> test.start().store.buckets().get("later"));
        toggle("c");
        eventually(() -> isUp("c"));
        assertFails(UNAVAILABLE, "behind the clouds", () -> test.store.buckets().get("later"));
        assertThat(test.store.stopped()).isTrue();
    }

    @Test
    void aCloudThatNeverFinishesListingHoldsUpNoRead() {
        test.put("k", DATA);
        test.close();
        stallListings("d");
        test.cloudNames.forEach(test::toggle);
        assertFails(UNAVAILABLE, "catalog is current", () -> test.start().get("k"));
        test.cloudNames.forEach(test::toggle);
        eventually(() -> isUp("d"));

        assertReadDuringTheStall();
    }

    @Test
    void aSlowCloudOfAnotherPoolHoldsUpNoStartAndNoRead() {
        twoPools();
        toggle("a", "e");
        stallListings("d");

        test.start();

        assertReadDuringTheStall();
    }

    @Test
    void aListingThatWasLateCostsNoWriteItsRedundancy() {
        test.close();
        test.tuning = PATIENT;
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (cloud.equals("d") && call.equals("list journal/") && stalled.complete(null)) {
                over.join();
            } else if (cloud.equals("d") && call.startsWith("put packs/")) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1500));
            }
        });

        test.start().put("k", DATA);

        assertThat(test.files("d", "packs")).isNotEmpty().hasSameSizeAs(test.files("a", "packs"));
        assertThat(stalled).isDone();
        assertThat(over).isNotDone();
    }

    private static Tuning withLease(Duration lease) {
        return TestStore.TUNING.withLease(lease);
    }

    private TestStore startBehindASwitch() {
        test.eachCloud = HookedCloud.with(
                (cloud, _) -> HookedCloud.failIf(outOfReach.contains(cloud), CloudException.Kind.TRANSIENT));
        return test.start();
    }

    private TestStore beside(String state) {
        var other = new TestStore(root, 3, 4);
        other.state = state;
        return other;
    }

    private void replaceAndWrite() {
        try (TestStore successor = beside("successor")) {
            successor.recover(root.resolve("recovery.key"), false);
            successor.start().put("k", NEWER);
            successor.put("new", NEWER);
        }
    }

    private void assertAnswersNothing(String saying) {
        Store store = test.store;
        List<Runnable> reads = List.of(
                () -> store.objects().head(BUCKET, "k"),
                () -> store.objects().head(BUCKET, "new"),
                () -> store.objects().list(BUCKET, new ListQuery("", "", "", 10)),
                () -> store.buckets().list("", "", 10),
                () -> store.admin().buckets().list("", 10),
                () -> store.admin().users().list("", 10),
                () -> store.admin().users().findSigner("a newer user's key"));
        reads.forEach(read -> assertFails(UNAVAILABLE, saying, read));
    }

    /// The journal needs 4 of the 6 clouds, so it takes 3 to vouch. The object is in the pool `near`.
    private void twoPools() {
        another(2, 6).pools = List.of(
                TestStore.pool("near", 2, List.of("a", "b", "c"), DedupScope.GLOBAL),
                TestStore.pool("far", 2, List.of("d", "e", "f"), DedupScope.GLOBAL));
        test.start().withBucket().put("k", DATA);
        test.close();
    }

    private Path copyCatalog() throws IOException {
        Path image = Files.createDirectories(test.root.resolve("image/catalog"));
        for (Path file : MoreFiles.listFiles(test.root.resolve("state/catalog"))) {
            Files.copy(file, image.resolve(file.getFileName()));
        }
        return image;
    }

    private void stallListings(String slow) {
        test.tuning = PATIENT;
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (cloud.equals(slow) && (call.equals("list journal/") || call.equals("list epochs/"))) {
                stalled.complete(null);
                over.join();
            }
        });
    }

    private void assertReadDuringTheStall() {
        assertThat(test.get("k")).isEqualTo(DATA);
        assertThat(stalled).isDone();
        assertThat(over).isNotDone();
    }

    private boolean isUp(String name) {
        return test.store.status().clouds().stream()
                .anyMatch(cloud -> cloud.name().equals(name) && cloud.up());
    }

    private void toggle(String... clouds) {
        List.of(clouds).forEach(test::toggle);
    }
}
