package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.random;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.codec.ChunkRef;
import strew.codec.Fingerprint;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.engine.LocalCatalog;
import strew.store.objects.Internals;
import strew.testbed.Gzips;

class GzipTest extends StoreTest {
    private static final byte[] TEXT = Gzips.text(1, 5_000_000);
    private static final byte[] FIRST = Gzips.gzip(TEXT);
    private static final byte[] SECOND = Gzips.gzip(Gzips.edited(TEXT, 2, 6));

    /// Before parity.
    private long addedBy(Runnable write) {
        long before = test.packBytes();
        write.run();
        return (test.packBytes() - before) * 3 / 4;
    }

    private boolean hasSections(String bucket, String key) {
        try (OpenObject object = test.store.objects().open(bucket, key)) {
            return Internals.hasSections(object);
        }
    }

    private void assertReads(String key, byte[] bytes) {
        assertThat(test.get(key)).isEqualTo(bytes);
        Random random = new Random(1);
        try (OpenObject object = test.store.objects().open(BUCKET, key)) {
            for (int i = 0; i < 40; i++) {
                int length = 1 + random.nextInt(1 << i % 20);
                int from = random.nextInt(bytes.length - length + 1);
                assertThat(TestStore.read(object, from, length))
                        .isEqualTo(Arrays.copyOfRange(bytes, from, from + length));
            }
        }
    }

    private void restartWith(PoolConfig pool) {
        test.pools = List.of(pool);
        test.start();
    }

    @Test
    void theSecondNightAddsLittleAndBothReadBackWhateverHappens() {
        assertThat(addedBy(() -> test.put("first", FIRST))).isLessThan(FIRST.length * 112L / 100);
        assertThat(addedBy(() -> test.put("whole", SECOND))).isLessThan(SECOND.length * 15L / 100);
        assertThat(addedBy(() -> test.putInParts("second", SECOND, 1_200_000))).isLessThan(SECOND.length * 15L / 100);
        assertThat(addedBy(() -> test.put("again", FIRST))).isLessThan(FIRST.length / 100);

        test.toggle("b");
        assertReads("first", FIRST);
        test.toggle("b");
        test.recover(test.loseGateway(), false);
        test.start();
        assertReads("second", SECOND);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatIsLeftOfTheFirstNightsBlocksStillServes(boolean purge) {
        byte[] later = Gzips.gzip(Gzips.edited(TEXT, 3, 70));
        test.put("first", FIRST);
        test.put("later", later);
        test.delete("first");

        Maintenance.CollectReport report = purge
                ? test.store.maintenance().collect(Maintenance.CollectOptions.purge(false), Progress.NONE)
                : test.collect();

        assertThat(report.problems()).isEmpty();
        assertThat(report.thinnedBlocks() > 0).isNotEqualTo(purge);
        assertThat(test.packBytes() * 3 / 4).isLessThan(later.length * 120L / 100);
        test.start().toggle("a");
        assertReads("later", later);
        test.toggle("a");
        test.start();
        assertThat(addedBy(() -> test.put("again", later))).isLessThan(later.length / 20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void gzipThatIsStoredAsItCameIsNotStoredAgain(boolean chunkByChunk) {
        PoolConfig usual = test.pools.getFirst();
        restartWith(chunkByChunk ? usual.withBlockSize(0) : usual.withGzip(false));
        test.put("old", FIRST);
        assertThat(hasSections(BUCKET, "old")).isFalse();
        restartWith(usual);

        assertThat(addedBy(() -> test.put("new", FIRST))).isLessThan(FIRST.length / 100);
        assertReads("new", FIRST);
    }

    @Test
    void sectionsAreReadWithTheSettingOffAndWithLittleMemory() {
        test.put("first", FIRST);
        test.put("second", SECOND);
        test.tuning = test.tuning.withMemoryBudget(1 << 20);
        restartWith(test.pools.getFirst().withGzip(false));

        assertThat(hasSections(BUCKET, "second")).isTrue();
        assertReads("second", SECOND);
    }

    @Test
    void aStreamThatComesLateInAWriteIsFound() {
        byte[] noise = random(1, 3 << 20);
        test.put("first", Bytes.concat(noise, FIRST, noise));
        byte[] second = Bytes.concat(noise, SECOND, noise);

        assertThat(addedBy(() -> test.put("second", second))).isLessThan(SECOND.length / 5);
        assertReads("second", second);
    }

    @Test
    void twoTenantsNightsAreMerged() {
        test.put("k", FIRST);
        long one = test.packBytes();
        test.store.buckets().create("theirs", "them", "another tenant");
        test.put("theirs", "k", SECOND);
        assertThat(test.packBytes()).isGreaterThan(one * 19 / 10);

        assertThat(test.collect().mergedBlocks()).isPositive();

        assertThat(test.packBytes()).isLessThan(one * 13 / 10);
        assertThat(test.start().get("theirs", "k")).isEqualTo(SECOND);
        assertReads("k", FIRST);
    }

    @Test
    void aMoveToAnotherPoolKeepsTheTokens() {
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("second", 2, test.cloudNames, DedupScope.TWO_STAGE));
        test.start().put("k", FIRST);

        test.store.maintenance().moveBucket(BUCKET, "second", Progress.NONE);

        assertThat(hasSections(BUCKET, "k")).isTrue();
        assertReads("k", FIRST);
    }

    /// Where each of an object's chunks begins, by the labels that a push is given.
    private List<Integer> borders(OpenObject base) {
        List<Integer> borders = new ArrayList<>(List.of(0));
        for (byte[] label : ImmutableList.copyOf(base.labels())) {
            int length = ChunkRef.lengthIn(label);
            assertThat(label)
                    .isEqualTo(Fingerprint.of(FIRST, borders.getLast(), length).label(length));
            borders.add(borders.getLast() + length);
        }
        return borders;
    }

    private void push(String key, OpenObject base, int from, int to) {
        try (Splice push = test.store.objects().splice(BUCKET, "tenant", to - from)) {
            push.copy(base, from, to - from, _ -> {});
            test.store.objects().put(push, key, PLAIN, Precondition.NONE);
        }
    }

    @Test
    void aPushNamesWholeSectionsAndStoresOnlyTheEnds() {
        test.put("base", FIRST);
        try (OpenObject base = test.store.objects().open(BUCKET, "base")) {
            List<Integer> borders = borders(base);
            assertThat(borders.getLast()).isEqualTo(FIRST.length);
            assertThat(addedBy(() -> push("whole", base, 0, FIRST.length))).isZero();

            int from = borders.get(100);
            int to = borders.get(borders.size() - 100);
            assertThat(addedBy(() -> push("middle", base, from, to))).isLessThan((to - from) / 4);
            test.delete("base");
            test.delete("whole");
            assertReads("middle", Arrays.copyOfRange(FIRST, from, to));
        }
    }

    /// The range ends at every border near a section's end, whose last chunk of tokens goes on into the next.
    @Test
    void aPushKeepsNoTokensFromOutsideItsRange() {
        test.put("base", FIRST);
        try (OpenObject base = test.store.objects().open(BUCKET, "base")) {
            int firstSection =
                    Math.toIntExact(LocalCatalog.firstLeaf(test.store, base).span());
            List<Integer> borders = borders(base);
            int last = borders.indexOf(firstSection);

            push("exact", base, 0, firstSection);
            push("longer", base, 0, borders.get(last + 6));

            assertThat(Lists.transform(List.of("exact", "longer"), key -> hasSections(BUCKET, key)))
                    .containsExactly(false, true);
        }
    }
}
