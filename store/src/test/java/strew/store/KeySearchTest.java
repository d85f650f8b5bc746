package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.TestStore.random;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.keys.Escrow;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.SystemHost;

/// Whatever one cloud holds in place of the store's keys, and though it answers first, a recovery finds the right ones.
@Tag("slow")
class KeySearchTest {
    private static final byte[] DATA = random(1, 50_000);

    @TempDir
    private Path root;

    private TestStore test;
    private Path key;

    @BeforeEach
    void loseAStoreWithEscrow() {
        test = new TestStore(root.resolve("own"), 3, 4);
        fill(test, DATA);
        key = test.loseGateway();
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (!cloud.equals("a") && call.matches("\\w+ (keys|escrow)/.*")) {
                new SystemHost().sleep(Duration.ofMillis(100));
            }
        });
    }

    @AfterEach
    void close() {
        test.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"keys escrow", ""})
    void anotherStoresKeyInEscrowIsPassedOver(String folders) throws IOException {
        copyToCloudA(otherStore(), folders.split(" ", -1));

        RecoveryReport report = test.recover(null, false);

        assertThat(String.join(" ", report.warnings())).doesNotContainPattern("Cloud [bcd]");
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void anotherStoreUnderTheSameRecoveryKeyIsOutvoted() throws IOException {
        Files.copy(key, Files.createDirectories(root.resolve("other")).resolve("recovery.key"));
        copyToCloudA(otherStore(), "");

        assertThat(test.recover(key, false).warnings())
                .singleElement()
                .asString()
                .contains("Cloud a is down", "another store");
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aCloudThatIsFloodedWithNamesStillGivesItsShare() throws IOException {
        for (int i = 0; i < 50; i++) {
            Files.write(test.cloud("a").resolve("keys/%016x".formatted(i)), random(i, 200));
            Files.write(test.cloud("a").resolve("escrow/%016x-%016x".formatted(i, i)), random(i, 36));
        }
        test.toggle("d");
        List.of("b", "c").forEach(cloud -> test.fillWithNoise(cloud, "keys"));

        test.recover(null, true);

        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void withTooFewGoodSharesOnlyTheCloudsAtFaultAreBlamed() throws IOException {
        TestStore.remove(test.cloud("a").resolve("escrow"));
        copyToCloudA(otherStore(), "");
        test.toggle("d");

        assertThatThrownBy(() -> test.recover(null, true))
                .hasMessageContainingAll("from 3 clouds", "--recovery-key", "Cloud a has lost its share", "Cloud d: ")
                .message()
                .doesNotContain("Cloud b", "Cloud c", "cloud replace");
    }

    /// The markers cannot tell this key from the right one, where both keyrings lead to the key that sealed them.
    @Test
    void aRetiredKeyThatOneCloudOffersWholeIsPassedOver() throws IOException {
        Path keyring = test.files("a", "keys").getFirst();
        byte[] wrapped = Files.readAllBytes(keyring);
        Escrow alone = new Escrow(RecoveryKey.read(key), List.of("a"), 1);
        test.recover(key, false);
        test.start().store.maintenance().replaceRecoveryKey();
        test.store.maintenance().retireEarlierKeys();
        test.loseGateway();
        Files.write(keyring, wrapped);
        Files.write(test.cloud("a").resolve(alone.name()), alone.blobFor("a"));
        List<Path> epochs = test.files("b", "epochs");
        List.of("c", "d").forEach(cloud -> test.fillWithNoise(cloud, "escrow"));

        assertThatThrownBy(() -> test.recover(null, false)).hasMessageContaining("--recovery-key");
        assertThat(test.files("b", "epochs")).isEqualTo(epochs);
    }

    private TestStore otherStore() {
        TestStore other = new TestStore(root.resolve("other"), 1, 1);
        fill(other, random(2, 100));
        other.close();
        return other;
    }

    private static void fill(TestStore store, byte[] data) {
        store.escrow = true;
        store.start().withBucket().put("k", data);
    }

    private void copyToCloudA(TestStore other, String... folders) throws IOException {
        for (String folder : folders) {
            for (Path file : other.files("a", folder)) {
                Path target = test.cloud("a").resolve(other.cloud("a").relativize(file));
                Files.createDirectories(target.getParent());
                Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}
