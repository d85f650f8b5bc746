package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The second mark skips recipes that the first has seen, though their blocks may have better copies by then.
class SecondMarkTest extends StoreTest {
    private static final byte[] DATA = random(1, 4 << 20);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUploadThatReplacesLostDataSurvivesCollection(boolean afterTheFirstMark) {
        test.put("k", DATA);
        for (String cloud : List.of("a", "b")) {
            for (Path blob : test.files(cloud, "packs")) {
                if (blob.toFile().length() > 20_000) {
                    TestStore.io(() -> Files.deleteIfExists(blob));
                }
            }
        }
        assertThat(test.scrub(1, true).clean()).isFalse();
        AtomicBoolean uploaded = new AtomicBoolean();
        Runnable upload = () -> {
            if (!uploaded.getAndSet(true)) {
                test.put("again", DATA);
                assertThat(test.get("again")).isEqualTo(DATA);
            }
        };
        if (!afterTheFirstMark) {
            upload.run();
        }

        test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), (step, done, total) -> {
            if (step.equals("marking objects") && done == total) {
                upload.run();
            }
        });

        assertThat(uploaded).isTrue();
        assertThat(test.get("again")).isEqualTo(DATA);
    }
}
