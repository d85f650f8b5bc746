package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.random;

import com.google.common.collect.Maps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.cloud.directory.DirectoryCloud;
import strew.keyservice.regression.KeyState;
import strew.store.catalog.Catalog;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Table;
import strew.store.keys.AuthorityKeys;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.kit.KitReader;
import strew.store.objects.BucketRecord;
import strew.store.publish.Head;
import strew.store.runtime.SystemHost;

/// Whoever had a retired key had the authority and the buckets' key states too.
@Tag("slow")
class RetiredAuthorityTest extends StoreTest {
    private static final Map<String, byte[]> OBJECTS =
            Map.of("first", random(1, 50_000), "second", random(2, 50_000), "later", random(3, 50_000));

    @BeforeEach
    void publishUnderTwoKeyVersions() {
        test.addUser("reader", "staff");
        test.addUser("idle", "staff");
        test.allow(BUCKET, "staff");
        refresh(); // Publishing later would rewrite both under one version.
        test.put("first", OBJECTS.get("first"));
        test.store.maintenance().rekey(BUCKET, false, Progress.NONE);
        test.put("second", OBJECTS.get("second"));
        refresh();
    }

    private void refresh() {
        test.store.maintenance().publish(BUCKET, true, Progress.NONE);
    }

    private Maintenance.RetireReport retire() {
        test.store.maintenance().replaceRecoveryKey();
        return test.store.maintenance().retireEarlierKeys();
    }

    private KitReader reader(byte[] keys) {
        return new KitReader(keys, Maps.toMap(test.cloudNames, name -> new DirectoryCloud(test.cloud(name))));
    }

    private KitReader kit() {
        return reader(test.store.admin().kits().issue("reader").keys());
    }

    private static void assertRestoresAll(KitReader kit) throws IOException {
        Map<String, byte[]> restored = new TreeMap<>();
        kit.open(BUCKET).visit("", (item, body) -> {
            var out = new ByteArrayOutputStream();
            body.copyTo(out);
            restored.put(item.key(), out.toByteArray());
        });
        assertThat(restored).containsExactlyInAnyOrderEntriesOf(OBJECTS);
    }

    @Test
    void theOldAuthorityOpensNothingThatIsPublishedAfterwards() throws IOException {
        KitReader revoked = kit();
        test.close();
        RecoveryKey key = RecoveryKey.read(root.resolve("recovery.key"));
        Keyring stolen = Keyring.unwrap(
                new SystemHost(), key, Files.readAllBytes(test.cloud("a").resolve(key.keyringName())));
        AuthorityKeys authority;
        KeyState state;
        try (Catalog catalog = new RocksCatalog(root.resolve("state/catalog"))) {
            byte[] sealed = catalog.get(Table.SETTING.key().with("authority"));
            authority =
                    new AuthorityKeys(new SystemHost(), stolen, stolen.sealer().open("authority", sealed));
            BucketRecord bucket = BucketRecord.require(catalog, BUCKET);
            String name = "bucket/" + HexFormat.of().toHexDigits(bucket.id()) + "/1";
            state = KeyState.decode(stolen.sealer().open(name, bucket.keys().sealedState()));
        }
        List<Sealer> known = List.of(authority.unwind(state), state, authority.wind(state)).stream()
                .map(each -> authority.sealer(each.key(Head.KEY_PURPOSE)))
                .toList();
        KitReader homemade = reader(authority.kit(Set.of("staff"), 1));
        assertThat(pagesOpenedBy(known)).isEqualTo(2);
        assertThat(homemade.buckets()).hasSize(1);

        test.start();
        assertThat(retire()).isEqualTo(new Maintenance.RetireReport(List.of("reader"), List.of(), List.of()));
        test.put("later", OBJECTS.get("later"));
        refresh();

        assertThat(pagesOpenedBy(known)).isZero();
        assertThat(homemade.buckets()).isEmpty();
        assertThat(revoked.buckets()).isEmpty();
        assertThat(test.store.admin().users().get("reader").kits()).isEmpty();
        KitReader issuedAgain = kit();
        assertRestoresAll(issuedAgain);

        assertThat(test.store.maintenance().retireEarlierKeys().kitsToIssue()).isEmpty();
        assertRestoresAll(issuedAgain);
    }

    private int pagesOpenedBy(List<Sealer> sealers) throws IOException {
        int opened = 0;
        for (Path blob : test.files("a", "published/blobs")) {
            for (Sealer sealer : sealers) {
                try {
                    sealer.open("Page", Files.readAllBytes(blob));
                    opened++;
                } catch (BrokenSealException _) {
                    // A map, or another state's page.
                }
            }
        }
        return opened;
    }

    @Test
    void everyObjectStaysReadableThroughRetirementsRekeysAndARecovery() throws IOException {
        retire();
        test.put("later", OBJECTS.get("later"));
        test.store.maintenance().rekey(BUCKET, false, Progress.NONE);
        retire();
        test.collect();
        test.recover(test.loseGateway(), false);

        test.start();
        OBJECTS.forEach((key, bytes) -> assertThat(test.get(key)).isEqualTo(bytes));
        KitReader kit = kit();
        assertRestoresAll(kit);
        assertThat(test.store.maintenance().rekey(BUCKET, true, Progress.NONE).rewrappedRoots())
                .isEqualTo(3);
        assertRestoresAll(kit);
    }
}
