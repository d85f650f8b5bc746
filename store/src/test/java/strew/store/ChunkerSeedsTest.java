package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.random;

import com.google.common.collect.Lists;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.codec.ChunkRef;
import strew.codec.chunking.Chunker;
import strew.codec.chunking.Chunkers;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Records;
import strew.store.config.DedupScope;
import strew.store.pool.PoolRecord;
import strew.store.pool.TenantId;

/// Tenants that are kept apart cut by their own seeds, except those whose data format 1 cut by the pool's.
class ChunkerSeedsTest {
    private static final byte[] DATA = random(1, 200_000);
    private static final String OTHER = "another tenant";

    @TempDir
    private Path root;

    private TestStore test;

    private void start(DedupScope scope) {
        test = new TestStore(root, 1, 1);
        test.pools = List.of(
                TestStore.pool("default", 1, test.cloudNames, scope),
                TestStore.pool("second", 1, test.cloudNames, scope));
        test.start().withBucket().store.buckets().create("theirs", "them", OTHER);
    }

    @AfterEach
    void closeStore() {
        test.close();
    }

    @Test
    void tenantsThatMayShareChunksCutAlike() {
        start(DedupScope.TWO_STAGE);
        assertThat(seed("tenant")).isEqualTo(seed(OTHER));
    }

    @Test
    void eachTenantThatIsKeptApartIsCutByTheSeedThatItIsTold() {
        start(DedupScope.TENANT);
        test.put("k", DATA);
        test.put("theirs", "k", DATA);
        assertCutFor("tenant", BUCKET, "k");
        assertCutFor(OTHER, "theirs", "k");
        assertThat(cuts(BUCKET, "k")).isNotEqualTo(cuts("theirs", "k"));

        long stored = test.packBytes();
        test.recover(test.loseGateway(), false);
        test.start().put("again", DATA);
        test.put("theirs", "again", DATA);
        assertThat(test.packBytes()).isEqualTo(stored);
    }

    @Test
    void aCopyOrAMoveIsCutForTheTenantThatThenOwnsIt() {
        start(DedupScope.TENANT);
        test.put("k", DATA);
        try (OpenObject source = test.store.objects().open(BUCKET, "k")) {
            test.store.objects().copy(source, "theirs", "copy", OTHER, PLAIN, Precondition.NONE);
            try (Splice push = test.store.objects().splice("theirs", OTHER, DATA.length)) {
                push.copy(source, 0, DATA.length, _ -> {});
                test.store.objects().put(push, "pushed", PLAIN, Precondition.NONE);
            }
        }
        for (String key : List.of("copy", "pushed")) {
            assertCutFor(OTHER, "theirs", key);
        }
        List<Integer> before = cuts("theirs", "copy");
        test.store.maintenance().moveBucket("theirs", "second", Progress.NONE);
        assertCutFor(OTHER, "theirs", "copy");
        assertThat(cuts("theirs", "copy")).isNotEqualTo(before);
    }

    @Test
    void onlyTenantsWithDataOfFormat1KeepThePoolsSeed() {
        start(DedupScope.TENANT);
        setSharedSeedTenants(Lists.transform(
                List.of("tenant", "uploader", OTHER),
                name -> TenantId.named(name).number()));
        String poolsSeed = seed("tenant");
        test.put("k", DATA);
        test.put("theirs", "empty", new byte[0]);
        test.store.buckets().create("open", "uploader", "uploader");
        String upload =
                test.store.uploads().create("open", "k", new TreeMap<>()).id();
        try (Draft part = test.draft("open", DATA)) {
            test.store.uploads().putPart(part, "k", upload, 1, PLAIN);
        }
        long stored = test.packBytes();

        setSharedSeedTenants(null);
        test.put("again", DATA);
        test.put("open", "again", DATA);
        assertThat(test.packBytes()).isEqualTo(stored);
        String own = seed(OTHER);
        assertThat(List.of(poolsSeed, own, seed("new"))).doesNotHaveDuplicates();

        // It has data from here on, but none under the pool's seed.
        test.put("theirs", "k", DATA);
        test.start();
        assertThat(List.of(seed("tenant"), seed(OTHER))).containsExactly(poolsSeed, own);
        test.recover(test.loseGateway(), false);
        test.start();
        assertThat(List.of(seed("tenant"), seed(OTHER))).containsExactly(poolsSeed, own);
    }

    /// Null is what a record of format 1 reads as.
    private void setSharedSeedTenants(List<Long> tenants) {
        try (Catalog catalog = HookedCatalog.ofStopped(test)) {
            PoolRecord pool = PoolRecord.all(catalog).getFirst();
            catalog.apply(new Batch().write(pool.key(), Records.encode(pool.withSharedSeedTenants(tenants))));
        }
        test.start();
    }

    private String seed(String tenant) {
        return test.store.objects().chunking(BUCKET, tenant).seed();
    }

    private void assertCutFor(String tenant, String bucket, String key) {
        Chunking told = test.store.objects().chunking(bucket, tenant);
        Chunker chunker =
                Chunkers.named(told.chunker(), told.chunkSize(), HexFormat.of().parseHex(told.seed()));
        List<Integer> lengths = new ArrayList<>();
        for (int at = 0; at < DATA.length; at += lengths.getLast()) {
            lengths.add(chunker.cut(DATA, at, DATA.length));
        }
        assertThat(cuts(bucket, key)).isEqualTo(lengths);
        assertThat(test.get(bucket, key)).isEqualTo(DATA);
    }

    private List<Integer> cuts(String bucket, String key) {
        try (OpenObject object = test.store.objects().open(bucket, key)) {
            return Lists.transform(
                    Lists.newArrayList(object.labels()),
                    label -> ByteBuffer.wrap(label).getInt(ChunkRef.LABEL_BYTES - Integer.BYTES));
        }
    }
}
