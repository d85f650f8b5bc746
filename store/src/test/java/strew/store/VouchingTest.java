package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import strew.store.config.DedupScope;
import strew.store.config.Tuning;

/// Holding the catalog against the clouds must cost no read that could otherwise succeed.
class VouchingTest extends StoreTest {
    private static final byte[] DATA = random(1, 100_000);

    @Test
    void aPoolIsReadAfterARestartWithMostOfTheJournalsCloudsAway() {
        another(2, 6).pools = List.of(
                TestStore.pool("near", 2, List.of("a", "b", "c"), DedupScope.GLOBAL),
                TestStore.pool("far", 2, List.of("d", "e", "f"), DedupScope.GLOBAL));
        test.start().withBucket().put("k", DATA);
        test.close();
        List.of("c", "d", "e", "f").forEach(test::toggle);

        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aCloudThatNeverFinishesListingHoldsUpNoRead() {
        test.put("k", DATA);
        test.close();
        var over = new CompletableFuture<Void>().completeOnTimeout(null, 2, TimeUnit.MINUTES);
        test.tuning = new Tuning(64 << 20, 8 << 20, 256 << 10, Duration.ofHours(1), Duration.ofMillis(300), 0, false);
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (cloud.equals("d") && call.equals("list journal/")) {
                over.join();
            }
        });
        test.cloudNames.forEach(test::toggle);
        assertFails(
                StoreException.Reason.UNAVAILABLE,
                "catalog is current",
                () -> test.start().get("k"));
        test.cloudNames.forEach(test::toggle);

        try {
            assertThat(test.get("k")).isEqualTo(DATA);
            assertThat(over).isNotDone();
        } finally {
            over.complete(null);
        }
    }
}
