package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.store.HookedCloud.failIf;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import strew.store.StoreException.Reason;
import strew.store.config.DedupScope;

/// What the store itself wrote under an earlier key is not taken for a forgery.
class EarlierKeyRecoveryTest extends StoreTest {
    private static final byte[] DATA = random(1, 100_000);
    private static final byte[] LATER = random(2, 5000);

    @Test
    void theLastCopyOfTheNewestSegmentsIsRecovered() throws IOException {
        test.store.maintenance().replaceRecoveryKey();
        test.start().put("k", DATA);
        List<String> before = segments();
        test.put("later", LATER);
        Path key = test.loseGateway();
        for (String cloud : List.of("b", "c", "d")) {
            for (Path segment : test.files(cloud, "journal")) {
                if (!before.contains(segment.getFileName().toString())) {
                    Files.delete(segment);
                }
            }
        }

        test.recover(key, false);

        assertThat(test.start().get("later")).isEqualTo(LATER);
    }

    @Test
    void theLastCopyOfTheWholeJournalIsRecovered() {
        test.put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        Path key = test.loseGateway();
        List.of("b", "c", "d")
                .forEach(cloud -> TestStore.remove(test.cloud(cloud).resolve("journal")));

        test.recover(key, true);

        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void segmentsFromBeforeAStoreGrewAreRecovered() {
        another(1, 1).start().withBucket().put("k", DATA);
        test.store.maintenance().replaceRecoveryKey();
        test.close();
        List<String> before = segments();
        test.cloudNames = List.of("a", "b", "c", "d");
        test.cloudNames.forEach(test::createCloud);
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("wide", 3, test.cloudNames, DedupScope.TWO_STAGE));
        test.eachCloud = HookedCloud.with((_, call) ->
                failIf(call.startsWith("put journal/") && before.stream().anyMatch(call::endsWith), REFUSED));
        test.start().put("later", LATER);
        Path key = test.loseGateway();
        test.eachCloud = cloud -> cloud;

        test.recover(key, false);

        assertThat(test.start().get("k")).isEqualTo(DATA);
        assertThat(test.get("later")).isEqualTo(LATER);
    }

    @Test
    void aCloudFromBeforeARetirementGivesItsPacksToAReadOnlyRecovery() throws IOException {
        test.put("k", DATA);
        test.close();
        Path backup = root.resolve("backup");
        try (var files = Files.walk(test.cloud("a"))) {
            for (Path file : files.toList()) {
                Files.copy(file, backup.resolve(test.cloud("a").relativize(file)));
            }
        }
        test.start().store.maintenance().replaceRecoveryKey();
        test.store.maintenance().retireEarlierKeys();
        Path key = test.loseGateway();
        TestStore.remove(test.cloud("a"));
        Files.move(backup, test.cloud("a"));
        test.toggle("d");

        assertFails(Reason.UNAVAILABLE, "a recovery with --read-only reads its packs", () -> test.recover(key, false));
        RecoveryReport report = test.recover(key, true);

        assertThat(report.complete()).isTrue();
        assertThat(report.warnings()).anyMatch(warning -> warning.contains("Cloud a has a marker under a retired key"));
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    private List<String> segments() {
        return test.files("a", "journal").stream()
                .map(segment -> segment.getFileName().toString())
                .toList();
    }
}
