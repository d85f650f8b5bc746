package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.StoreException.Reason.UNAVAILABLE;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.keyservice.enclave.Expectation;
import strew.keyservice.enclave.Mode;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Table;
import strew.store.config.CloudConfig;
import strew.store.config.DedupScope;
import strew.store.config.KeySourceConfig;
import strew.store.config.Layout;
import strew.store.config.PoolConfig;
import strew.store.engine.Stores;
import strew.store.setup.RecoveredLayout;

/// Recoveries from a configuration that was saved before the store's clouds, pools or settings changed.
@Tag("slow")
class OlderConfigurationTest extends StoreTest {
    private static final byte[] DATA = random(1, 300_000);
    private static final byte[] MORE = random(2, 300_000);

    /// The store as it was first configured, on another machine.
    private TestStore older;

    @BeforeEach
    void saveTheConfiguration() {
        older = new TestStore(root, 3, 4);
        older.state = "recovered";
        test.put("k", DATA);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPoolAddedSinceIsKnownFromTheJournalAndItsNewCloudIsDown(boolean readOnly) {
        moveTo(pool("safer", 2, "abce"), "abcde");

        RecoveryReport report = recoverAndServe(readOnly);

        assertThat(report.complete()).isTrue();
        assertThat(report.layout().pools()).isEqualTo(test.pools);
        assertThat(String.join(" ", report.warnings())).contains("lacks cloud e", "[[cloud]]", "lacks pool safer");
        assertThat(older.get("k")).isEqualTo(DATA);
        assertThat(older.store.status().clouds())
                .filteredOn(cloud -> !cloud.up())
                .extracting(StoreStatus.CloudStatus::name)
                .containsExactly("e");
    }

    @Test
    void aCloudThatWasLackingIsNeitherForgottenNorEmptied() {
        moveTo(pool("safer", 2, "abce"), "abcde");
        test.put("deleted", random(3, 300_000));
        test.close();
        List<Path> blobs = test.files("e", "");
        recoverAndServe(false);
        older.put("more", MORE);
        older.delete("deleted");
        older.collect();
        older.close();
        assertThat(test.files("e", "")).isEqualTo(blobs);

        test.state = older.state;
        assertThat(test.start().scrub(1, true).clean()).isTrue();
        test.collect();
        assertThat(test.packBytes()).isEqualTo(test.store.status().storedBytes());
        List.of("a", "b").forEach(test::toggle);
        assertThat(test.get("k")).isEqualTo(DATA);
        assertThat(test.get("more")).isEqualTo(MORE);
    }

    @Test
    void aPoolThatIsOutOfReachCostsOnlyItsOwnObjects() {
        configure("abcdef", test.pools.getFirst(), pool("far", 2, "aef"));
        test.store.buckets().create("far", "owner", "tenant");
        test.store.maintenance().moveBucket("far", "far", Progress.NONE);
        test.put("far", "k", MORE);

        RecoveryReport report = recoverAndServe(false);

        assertThat(report.unreadable()).isOne();
        assertThat(report.warnings()).anyMatch(warning -> warning.contains("1 object in bucket far."));
        assertThat(older.get("k")).isEqualTo(DATA);
        assertThatThrownBy(older::collect).hasMessageContaining("no pack that can be read");
        older.close();
        test.state = older.state;
        test.start();
        TestStore.eventually(() -> test.store.status().warnings().stream().noneMatch(each -> each.contains("tables")));
        assertThat(test.get("far", "k")).isEqualTo(MORE);
    }

    @Test
    void aPoolAndACloudRemovedSinceStayOut() {
        moveTo(pool("left", 2, "abc"), "abcd");
        configure("abc", test.pools.getFirst());
        awaitTheJournalsMove();
        TestStore.remove(test.cloud("d"));
        test.createCloud("d");
        test.toggle("c"); // Which leaves the journal's quorum, but not the one that the configuration would have.

        RecoveryReport report = recoverAndServe(false);

        assertThat(String.join(" ", report.warnings())).contains("no cloud d", "no pool default");
        older.put("more", MORE);
        assertThat(older.get("k")).isEqualTo(DATA);
        assertThat(test.cloud("d")).isEmptyDirectory();
    }

    @Test
    void aPoolsNameMayHaveBeenUsedAgain() {
        moveTo(pool("between", 3, "abcd"), "abcd");
        configure("abcd", test.pools.getFirst());
        moveTo(pool("default", 2, "dcb"), "abcd");

        assertThat(recoverAndServe(false).warnings())
                .anyMatch(each -> each.contains("other settings for pool default"));
        assertThat(older.get("k")).isEqualTo(DATA);
    }

    @Test
    void withoutTheJournalsQuorumItNamesTheCloudsToAdd() {
        configure("abcdefg", test.pools.getFirst());
        awaitTheJournalsMove();
        test.toggle("d");

        assertFails(UNAVAILABLE, "lacks cloud g: add its [[cloud]] table", () -> recoverAndServe(false));
        assertThat(recoverAndServe(true).mayLackWrites()).isTrue();
        assertThat(older.get("k")).isEqualTo(DATA);
    }

    @Test
    void theOldPlacesOfReplacedCloudsAreReadButNeverWritten() {
        for (String cloud : List.of("c", "d")) {
            test.createCloud("new-" + cloud);
            test.store.maintenance().replaceCloud(TestStore.cloudAt(cloud, test.cloud("new-" + cloud)), Progress.NONE);
        }
        test.put("more", MORE);

        assertFails(UNAVAILABLE, "Cloud d has been replaced: give its new place", () -> recoverAndServe(false));
        assertThat(recoverAndServe(true).unreadable()).isOne();
        assertThat(older.get("k")).isEqualTo(DATA);
    }

    @Test
    void aRemovedCloudDoesNotPassForALaterOneOfItsName() {
        moveTo(pool("left", 2, "abc"), "abcd");
        configure("abc", test.pools.getFirst());
        awaitTheJournalsMove();
        test.createCloud("new-d");
        test.eachCloud = cloud -> cloud.name().equals("d") ? TestStore.cloudAt("d", test.cloud("new-d")) : cloud;
        moveTo(pool("wide", 2, "abcd"), "abcd");

        assertThat(recoverAndServe(false).warnings()).anyMatch(each -> each.contains("It has been replaced"));
        older.put("more", MORE);
        assertThat(test.files("d", "packs")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void escrowStaysAsTheStoreLastRan(boolean on) {
        older.escrow = !on;
        test.escrow = on;
        test.start().put("more", MORE);

        RecoveryReport report = recoverAndServe(false);

        assertThat(report.layout().escrow()).isEqualTo(on);
        assertThat(report.warnings()).singleElement().asString().contains("Escrow stays " + (on ? "on" : "off"));
        older.scrub(0, true);
        assertThat(test.files("a", "escrow")).hasSize(on ? 1 : 0);
    }

    @Test
    void deduplicationIsNotWidenedAgain() {
        older.pools = List.of(TestStore.pool("default", 3, older.cloudNames, DedupScope.GLOBAL));

        assertThat(recoverAndServe(false).layout().pools()).isEqualTo(test.pools);
    }

    @Test
    void aKeySourceAddedSinceIsNamedAndNoReadNeedsIt() {
        test.keySources = List.of(new KeySourceConfig.LocalEnclave(
                "vault", Expectation.unattested(Mode.PLAIN), false, root.resolve("half")));
        PoolConfig was = test.pools.getFirst();
        configure(
                "abcd",
                new PoolConfig(
                        was.name(), was.clouds(), was.k(), was.scheme(), was.chunkSize(), was.dedup(), "vault", null));
        test.put("more", MORE);

        assertThat(recoverAndServe(false).warnings()).anyMatch(each -> each.contains("lacks key source vault"));
        assertThat(older.get("more")).isEqualTo(MORE);
        older.put("again", MORE);
    }

    @Test
    void whereFormatOneStoredNoSettingsTheCatalogStillGivesTheLayout() {
        older.escrow = true;
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                cloud.cloud(),
                true,
                0,
                Duration.ZERO,
                !cloud.name().equals("f"));
        configure("abcdef", test.pools.getFirst(), TestStore.pool("apart", 2, letters("aef"), DedupScope.TENANT));
        test.addUser("reader");
        test.store.admin().kits().issue("reader"); // Which escrow would let read everything.
        test.close();

        try (Catalog catalog = new RocksCatalog(root.resolve("state/catalog"))) {
            catalog.apply(new Batch().write(Table.SETTING.key().with("configured"), null));
            assertThat(new RecoveredLayout(catalog, older.config()).layout()).isEqualTo(Layout.of(test.config()));
        }
    }

    private static PoolConfig pool(String name, int k, String clouds) {
        return TestStore.pool(name, k, letters(clouds), DedupScope.TWO_STAGE);
    }

    private static List<String> letters(String clouds) {
        return List.of(clouds.split("", clouds.length()));
    }

    private void configure(String clouds, PoolConfig... pools) {
        test.cloudNames = letters(clouds);
        test.cloudNames.forEach(test::createCloud);
        test.pools = List.of(pools);
        test.start();
    }

    private void moveTo(PoolConfig pool, String clouds) {
        configure(clouds, pool, test.pools.getFirst());
        test.store.maintenance().moveBucket(BUCKET, pool.name(), Progress.NONE);
        test.collect();
        awaitTheJournalsMove();
    }

    private void awaitTheJournalsMove() {
        TestStore.eventually(() -> test.store.status().warnings().stream().noneMatch(each -> each.contains("moving")));
    }

    private RecoveryReport recoverAndServe(boolean readOnly) {
        test.close();
        RecoveryReport report = older.recover(root.resolve("recovery.key"), readOnly);
        older.store = Stores.open(report.layout().applyTo(older.config()));
        return report;
    }

    @AfterEach
    void closeTheRecovered() {
        older.close();
    }
}
