package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.UNAVAILABLE;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import strew.store.config.DedupScope;
import strew.store.config.Tuning;

/// Holding the catalog against the clouds must cost no read that could otherwise succeed, and miss no witness.
class VouchingTest extends StoreTest {
    private static final byte[] DATA = random(1, 100_000);
    private static final Tuning PATIENT =
            new Tuning(64 << 20, 8 << 20, 256 << 10, Duration.ofHours(1), Duration.ofMillis(300), 0, false);

    private final CompletableFuture<Void> stalled = new CompletableFuture<>();
    private final CompletableFuture<Void> over =
            new CompletableFuture<Void>().completeOnTimeout(null, 2, TimeUnit.MINUTES);

    @AfterEach
    void endTheStall() {
        over.complete(null);
    }

    @Test
    void aPoolIsReadAfterARestartWithMostOfTheJournalsCloudsAway() {
        twoPools();
        toggle("c", "d", "e", "f");

        assertThat(test.start().get("k")).isEqualTo(DATA);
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
        toggle("a", "e", "f");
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

    @Test
    void aCloudThatReturnsIsAskedBeforeTheNextRead() throws IOException {
        anImageThatOnlyCCanExpose();
        toggle("c");
        assertThat(test.start().get("k")).isEqualTo(DATA);

        toggle("c");
        eventually(() -> isUp("c"));

        assertFails(UNAVAILABLE, "behind the clouds", () -> test.store.buckets().get("later"));
    }

    @Test
    void aSlowCloudIsHeardOut() throws IOException {
        anImageThatOnlyCCanExpose();
        stallListings("c");
        test.start();
        assertReadDuringTheStall();

        over.complete(null);

        eventually(test.store::stopped);
        assertFails(UNAVAILABLE, "behind the clouds", () -> test.store.buckets().get("later"));
    }

    /// The journal needs 4 of the 6 clouds, so it takes 3 to vouch. The object is in the pool `near`.
    private void twoPools() {
        another(2, 6).pools = List.of(
                TestStore.pool("near", 2, List.of("a", "b", "c"), DedupScope.GLOBAL),
                TestStore.pool("far", 2, List.of("d", "e", "f"), DedupScope.GLOBAL));
        test.start().withBucket().put("k", DATA);
        test.close();
    }

    /// Leaves a, b and c, and a catalog that lacks a bucket which a and b have not heard of either.
    private void anImageThatOnlyCCanExpose() throws IOException {
        twoPools();
        Path image = Files.createDirectories(test.root.resolve("image/catalog"));
        for (Path file : MoreFiles.listFiles(test.root.resolve("state/catalog"))) {
            Files.copy(file, image.resolve(file.getFileName()));
        }
        toggle("a", "b");
        test.start().store.buckets().create("later", "owner", "tenant");
        test.close();
        toggle("a", "b", "d", "e", "f");
        test.state = "image";
    }

    private void stallListings(String slow) {
        test.tuning = PATIENT;
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (cloud.equals(slow) && call.equals("list journal/")) {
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
