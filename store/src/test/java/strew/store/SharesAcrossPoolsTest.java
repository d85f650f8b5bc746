package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.random;

import java.nio.file.Files;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import strew.store.config.DedupScope;

/// A cloud that is in two pools must not get two shares of one package.
class SharesAcrossPoolsTest extends StoreTest {
    private List<String> firstBytesOfPacks(String cloud) {
        return test.files(cloud, "packs").stream()
                .map(blob -> HexFormat.of().formatHex(Arrays.copyOf(TestStore.io(() -> Files.readAllBytes(blob)), 32)))
                .toList();
    }

    @Test
    void twoPoolsHaveUnrelatedShares() {
        another(2, 3).pools = List.of(
                TestStore.pool("default", 2, List.of("a", "b", "c"), DedupScope.TWO_STAGE),
                TestStore.pool("second", 2, List.of("b", "a", "c"), DedupScope.TWO_STAGE));
        test.start().withBucket().put("k", random(1, 500));

        test.store.maintenance().moveBucket(BUCKET, "second", Progress.NONE);

        assertThat(firstBytesOfPacks("a")).doesNotContainAnyElementsOf(firstBytesOfPacks("b"));
    }
}
