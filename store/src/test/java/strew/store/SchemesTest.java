package strew.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.cloud.directory.DirectoryCloud;
import strew.codec.Threshold;
import strew.codec.chunking.Chunkers;
import strew.codec.dispersal.Schemes;
import strew.codec.dispersal.Shamir;
import strew.store.StoreStatus.PoolStatus;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.kit.KitReader;

/// The store under every scheme and chunker. Where they are tested together, each has a pool and a bucket of its name.
@Tag("slow")
class SchemesTest extends StoreTest {
    private static final List<String> ALL = Schemes.NAMES;

    /// Some chunks compress and some do not.
    private static final byte[] DATA = Bytes.concat(
            random(1, 100_000),
            IntStream.range(0, 9000).boxed().toList().toString().getBytes(UTF_8));

    private PoolConfig pool(String name, int k, String scheme, Integer z, String chunker) {
        return new PoolConfig(
                name, test.cloudNames, k, scheme, z, chunker, 1024, DedupScope.TWO_STAGE, "embedded", null);
    }

    private void startWith(List<String> schemes) {
        test.pools = IntStream.range(0, schemes.size())
                .mapToObj(i -> pool(schemes.get(i), 3, schemes.get(i), null, Chunkers.NAMES.get(i % 3)))
                .toList();
        test.start();
        test.addUser("owner");
        schemes.forEach(scheme -> test.store.admin().buckets().create(scheme, "owner", scheme));
    }

    private void assertAllRead() {
        ALL.forEach(scheme -> assertThat(test.get(scheme, "kept")).as(scheme).isEqualTo(DATA));
    }

    @Test
    void degradedReadsGetPastAnOutageAndALiarAndRepairRestoresTheVeryBytes() {
        another(3, 5);
        startWith(ALL);
        ALL.forEach(scheme -> test.put(scheme, "kept", DATA));
        List<String> written = packsOf("a", "b", "e");
        test.close();
        TestStore.remove(test.root.resolve("state/recipes"));
        test.fillWithNoise("a", "packs");
        test.toggle("b");
        test.start();
        assertAllRead();

        test.toggle("b");
        test.files("e", "packs").forEach(TestStore::remove);
        assertThat(test.scrub(1, true).clean()).isTrue();
        assertThat(packsOf("a", "b", "e")).isEqualTo(written);
        test.toggle("c");
        test.toggle("d");
        assertAllRead();
    }

    @Test
    void collectionFreesWhatIsDeadAndARecoveryFindsTheRestWithACloudGone() {
        another(3, 4);
        startWith(ALL);
        for (String scheme : ALL) {
            test.put(scheme, "dropped", Bytes.concat(DATA, random(2, 200_000)));
            test.put(scheme, "kept", DATA);
            test.store.objects().delete(scheme, "dropped", Precondition.NONE);
        }
        List<String> before = packsOf("a");
        long bytes = test.packBytes();
        test.collect();
        assertThat(test.packBytes()).isLessThan(bytes / 2);
        assertThat(packsOf("a")).isNotEqualTo(before);

        Path key = test.loseGateway();
        test.toggle("a");
        test.recover(key, false);
        test.start();
        assertAllRead();
    }

    /// Under a randomised scheme the two tenants' copies have different shares, and each has lost another cloud's.
    @Test
    void twoCopiesOfAChunkAreMergedWithoutMixingTheirShares() {
        another(3, 4);
        startWith(ALL);
        test.addUser("other");
        ALL.forEach(scheme -> test.put(scheme, "kept", DATA));
        long once = test.packBytes();
        List<Path> first = test.files("b", "packs");
        test.files("a", "packs").forEach(TestStore::remove);
        for (String scheme : ALL) {
            test.store.admin().buckets().create(scheme + "-too", "other", scheme);
            test.put(scheme + "-too", "kept", DATA);
        }
        test.files("b", "packs").stream().filter(file -> !first.contains(file)).forEach(TestStore::remove);
        assertAllRead();

        assertThat(test.scrub(1, true).clean()).isTrue();
        assertThat(test.packBytes()).isCloseTo(2 * once, withinPercentage(1));
        test.collect();
        assertThat(test.packBytes()).isCloseTo(once, withinPercentage(3));
        test.toggle("c");
        assertAllRead();
        ALL.forEach(scheme -> assertThat(test.get(scheme + "-too", "kept")).isEqualTo(DATA));
    }

    @Test
    void cloudsThatOpenAKeylessPoolFindItsContentButNoFingerprint() {
        another(3, 4).pools = List.of(pool("default", 3, "shamir", null, "fixed"));
        test.start().withBucket().put("k", random(1, 50_000));
        byte[] chunk = Arrays.copyOf(random(1, 50_000), 1024);
        byte[][] blobs = test.cloudNames.stream()
                .map(cloud -> Bytes.concat(test.files(cloud, "packs").stream()
                        .map(file -> TestStore.io(() -> Files.readAllBytes(file)))
                        .toArray(byte[][]::new)))
                .toArray(byte[][]::new);

        byte[] opened = Shamir.join(new Threshold(3, 4), blobs);

        assertThat(Bytes.indexOf(opened, chunk)).isNotNegative();
        byte[] check = Arrays.copyOf(Hashing.sha256().hashBytes(chunk).asBytes(), 16);
        assertThat(Bytes.indexOf(opened, check)).isNegative();
    }

    @Test
    void statusGivesEachPoolsRealCostAndItsSecrecy() {
        another(3, 4);
        startWith(List.of("aes-rs", "caont-rs", "shamir", "ramp"));
        List<PoolStatus> pools = test.store.status().pools();
        for (PoolStatus pool : pools) {
            long before = test.packBytes();
            test.put(pool.name(), "k", random(1, 300_000));
            // At 1 KiB a chunk, recipes and tables add about a tenth.
            assertThat((test.packBytes() - before) / 300_000.0).isBetween(pool.blowUp(), pool.blowUp() + 0.25);
        }
        assertThat(pools).extracting(PoolStatus::hiddenFromClouds).containsExactly(4, 2, 2, 1);
        assertThat(pools.get(1).secrecy()).contains("Any 3 can read everything", "confirm a guessed chunk");
        assertThat(pools.get(3).secrecy()).contains("Weaker", "2 clouds, fewer than k");

        test.escrow = true;
        assertThat(test.start().store.status().pools())
                .extracting(PoolStatus::hiddenFromClouds)
                .containsExactly(2, 2, 2, 1);
    }

    @ParameterizedTest
    @CsvSource({
        "secure-raid, 1, rabin, scheme was \"ramp\"",
        "ramp, 2, rabin, z was 1",
        "ramp, 1, fixed, chunker was \"rabin\""
    })
    void aPoolsSchemeAndChunkerNeverChange(String scheme, int z, String chunker, String saying) {
        another(3, 4).pools = List.of(pool("default", 3, "ramp", null, "rabin"));
        test.start().withBucket().put("k", DATA);
        test.pools = List.of(pool("default", 3, scheme, z, chunker));
        assertFails(REFUSED, saying, test::start);
        test.pools = List.of(pool("default", 3, "ramp", 1, "rabin"));
        assertThat(test.start().get("k")).isEqualTo(DATA);
    }

    @Test
    void aPublishedBucketAndAKeylessPoolNeverMeet() {
        another(3, 4);
        startWith(ALL);
        Maintenance maintenance = test.store.maintenance();
        maintenance.publish(Schemes.DEFAULT, true, Progress.NONE);
        for (String keyless : ALL.subList(ALL.indexOf("caont-rs"), ALL.size())) {
            String why = keyless + ", which any 3 of its clouds open with no secret";
            assertFails(REFUSED, why, () -> maintenance.publish(keyless, true, Progress.NONE));
            assertFails(REFUSED, why, () -> maintenance.moveBucket(Schemes.DEFAULT, keyless, Progress.NONE));
            assertThat(test.store.admin().buckets().get(keyless).published()).isFalse();
        }
        assertThat(test.store.admin().buckets().get(Schemes.DEFAULT).pool()).isEqualTo(Schemes.DEFAULT);

        // A move that stops short leaves objects behind.
        test.put("shamir", "k", DATA);
        test.fillWithNoise("a", "packs");
        test.fillWithNoise("b", "packs");
        assertFails(
                StoreException.Reason.DAMAGED,
                "cannot be read",
                () -> maintenance.moveBucket("shamir", "aes-rs", Progress.NONE));
        assertFails(REFUSED, "move to end", () -> maintenance.publish("shamir", true, Progress.NONE));
    }

    @Test
    void kitsReadEveryKeyedSchemeAndExcludeKeylessPools() {
        List<String> keyed = ALL.subList(0, ALL.indexOf("caont-rs"));
        another(3, 4);
        startWith(keyed);
        var kit = new KitReader(
                test.store.admin().kits().issue("owner").keys(),
                Maps.toMap(test.cloudNames, name -> new DirectoryCloud(test.cloud(name))));
        for (String scheme : keyed) {
            test.put(scheme, "k", DATA);
            test.store.maintenance().publish(scheme, true, Progress.NONE);
        }
        test.toggle("a");
        for (String scheme : keyed) {
            assertThat(TestStore.io(() -> restore(kit, scheme))).isEqualTo(DATA);
        }
        test.toggle("a");

        List<PoolConfig> before = test.pools;
        List<PoolConfig> more = new ArrayList<>(before);
        more.add(pool("open", 3, "ssms", null, "fastcdc"));
        test.pools = more;
        assertFails(REFUSED, "revoke the kits", test::start);
        test.pools = before;
        test.start().store.admin().kits().revoke("owner", 1);
        test.pools = more;
        test.start();
        assertFails(
                REFUSED, "Pool open uses ssms", () -> test.store.admin().kits().issue("owner"));
    }

    private static byte[] restore(KitReader kit, String bucket) throws IOException {
        var out = new ByteArrayOutputStream();
        kit.open(bucket).visit("", (_, body) -> body.copyTo(out));
        return out.toByteArray();
    }

    /// A hash of each blob.
    private List<String> packsOf(String... clouds) {
        return Arrays.stream(clouds)
                .flatMap(cloud -> test.files(cloud, "packs").stream())
                .map(file -> Hashing.sha256()
                        .hashBytes(TestStore.io(() -> Files.readAllBytes(file)))
                        .toString())
                .toList();
    }
}
