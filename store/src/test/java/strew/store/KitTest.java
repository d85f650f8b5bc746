package strew.store;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.store.StoreException.Reason.NO_SUCH_BUCKET;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.Maps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.cloud.CloudException;
import strew.cloud.directory.DirectoryCloud;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.kit.KitReader;

@Tag("slow")
class KitTest extends StoreTest {
    private static final byte[] OLD = random(1, 900_000);
    private static final byte[] NEW = random(2, 50_000);

    @BeforeEach
    void publish() {
        test.addUser("leaver", "staff", "eu");
        test.addUser("stayer", "staff", "eu");
        test.allow(BUCKET, "staff and eu");
        test.put("old", OLD);
        refresh();
    }

    private void refresh() {
        assertThat(test.store.maintenance().publish(BUCKET, true, Progress.NONE).warnings())
                .isEmpty();
    }

    private KitReader kit(String user) {
        return new KitReader(
                test.store.admin().kits().issue(user).keys(),
                Maps.toMap(
                        test.cloudNames,
                        name -> new HookedCloud(
                                name,
                                new DirectoryCloud(test.cloud(name)),
                                (_, call) -> checkState(call.matches("(get|list) (published|packs)/.*"), call))));
    }

    private static Map<String, byte[]> restore(KitReader kit, String prefix, Runnable beforeEach) {
        Map<String, byte[]> objects = new LinkedHashMap<>();
        return TestStore.io(() -> {
            kit.open(BUCKET).visit(prefix, (item, body) -> {
                beforeEach.run();
                var out = new ByteArrayOutputStream();
                body.copyTo(out);
                assertThat(objects.put(item.key(), out.toByteArray())).isNull();
            });
            return objects;
        });
    }

    private static Map<String, byte[]> restore(KitReader kit) {
        return restore(kit, "", () -> {});
    }

    @Test
    void moreKeyVersionsThanTheBudgetHoldsAtOnceAreAllPublished() {
        test.tuning = TestStore.TUNING.withMemoryBudget(8 << 20).withRecipeCacheBytes(0);
        test.start();
        Map<String, byte[]> expected = new TreeMap<>(Map.of("old", OLD));
        for (int version = 0; version < 4; version++) {
            test.store.maintenance().rekey(BUCKET, false, Progress.NONE);
            for (String key : List.of("a" + version, "z" + version)) {
                expected.put(key, random(key.hashCode(), 100));
                test.put(key, expected.get(key));
            }
        }
        refresh();
        assertThat(restore(kit("stayer"))).containsExactlyInAnyOrderEntriesOf(expected);
    }

    @Test
    void aHeadThatLandsThoughPublishingHasFailedKeepsItsPages() throws IOException {
        AtomicBoolean failing = new AtomicBoolean();
        Map<Path, byte[]> late = new ConcurrentHashMap<>();
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            HookedCloud.failIf(
                    failing.get() && !cloud.equals("a") && call.startsWith("put published/heads"),
                    CloudException.Kind.REFUSED);
            if (failing.get() && cloud.equals("a") && call.startsWith("delete published/heads")) {
                Path head = test.cloud("a").resolve(call.substring("delete ".length()));
                late.put(head, TestStore.io(() -> Files.readAllBytes(head)));
            }
        });
        test.start();
        KitReader kit = kit("stayer");
        failing.set(true);
        test.put("new", NEW);

        assertThatThrownBy(this::refresh).isInstanceOf(StoreException.class);
        for (var head : late.entrySet()) {
            Files.write(head.getKey(), head.getValue());
        }
        assertThat(restore(kit)).containsEntry("old", OLD);

        failing.set(false);
        refresh();
        assertThat(restore(kit)).containsEntry("new", NEW);
        assertThat(test.files("a", "published/heads")).hasSize(1);
    }

    @Test
    void aLazyRevocationLeavesOldObjectsAndAnActiveOneNothing() {
        KitReader leaver = kit("leaver");
        KitReader stayer = kit("stayer");
        assertThat(test.store
                        .admin()
                        .users()
                        .changeAttributes("leaver", Set.of(), Set.of("eu"))
                        .revokedKits())
                .containsExactly(1);
        test.put("new", NEW);
        test.put("empty", new byte[0]);
        refresh();
        assertThat(restore(leaver)).containsOnlyKeys("old").containsEntry("old", OLD);
        assertThat(leaver.buckets()).containsExactly(new KitReader.Bucket(BUCKET, null));
        assertThat(restore(stayer).keySet()).containsExactly("empty", "new", "old");
        assertFails(NO_SUCH_BUCKET, "not to this kit", () -> restore(kit("leaver")));

        List<Path> packs = test.files("a", "packs");
        Maintenance.RekeyReport report = test.store.maintenance().rekey(BUCKET, true, Progress.NONE);
        assertThat(report).isEqualTo(new Maintenance.RekeyReport(2, 3, List.of(), report.notes()));
        assertThat(report.notes()).singleElement().asString().contains("still opens", "cloud credentials");
        assertThat(test.files("a", "packs")).isEqualTo(packs);
        assertThat(leaver.buckets()).isEmpty();
        test.close();
        assertThat(restore(stayer))
                .containsEntry("old", OLD)
                .containsEntry("new", NEW)
                .containsEntry("empty", new byte[0]);
    }

    @Test
    void aLaterKitDoesNotOpenWhatAnEarlierPolicyAdmitted() {
        kit("leaver");
        test.allow(BUCKET, "user:stayer");
        test.addUser("newcomer", "staff", "eu");
        assertThat(kit("newcomer").buckets()).isEmpty();
        assertThat(restore(kit("stayer"))).containsEntry("old", OLD);
    }

    @Test
    void anActiveRekeyGoesOnAfterACrashAndReachesACloudThatWasDown() {
        KitReader leaver = kit("leaver");
        test.store.admin().kits().revoke("leaver", 1);
        test.toggle("d");
        assertThatThrownBy(() -> test.store
                        .maintenance()
                        .rekey(BUCKET, true, (step, _, _) -> checkState(!step.equals("rewrapping roots"))))
                .isInstanceOf(IllegalStateException.class);
        assertThat(restore(leaver)).containsEntry("old", OLD);
        test.recover(test.loseGateway(), false);
        test.start();
        TestStore.eventually(() -> !test.store.admin().buckets().get(BUCKET).rekeying());
        assertThat(leaver.buckets()).isEmpty();
        assertThat(test.store.status().warnings()).anyMatch(warning -> warning.contains("Cloud d may hold outdated"));
        test.toggle("d");
        TestStore.eventually(() -> test.store.status().warnings().isEmpty());
        assertThat(names("d")).isEqualTo(names("a"));
        assertThat(test.get("old")).isEqualTo(OLD);
    }

    private List<Path> names(String cloud) {
        return test.files(cloud, "published").stream().map(Path::getFileName).toList();
    }

    @Test
    void aKitReadsPastACloudThatLiesAndFollowsCollection() throws IOException {
        byte[] part = Arrays.copyOf(OLD, 200_000);
        test.put("a part", part);
        test.put("b part", part);
        KitReader kit = kit("stayer");
        test.fillWithNoise("a", "packs");
        test.fillWithNoise("a", "published");
        Path head = test.files("b", "published/heads").getFirst();
        Files.copy(head, head.resolveSibling(head.getFileName().toString().substring(0, 17) + "f".repeat(16)));
        assertThat(restore(kit)).containsEntry("old", OLD);

        AtomicBoolean collected = new AtomicBoolean();
        Map<String, byte[]> restored = restore(kit, "", () -> {
            if (!collected.getAndSet(true)) {
                test.delete("old");
                assertThat(test.collect().deletedBytes()).isGreaterThan(OLD.length);
            }
        });
        assertThat(restored)
                .containsOnlyKeys("a part", "b part")
                .allSatisfy((_, bytes) -> assertThat(bytes).isEqualTo(part));
    }

    @Test
    void aBodyGoesOnFromWhereItWasWhenItsPacksAreCollected() throws IOException {
        byte[] large = random(4, 26_000_000);
        byte[] sparse = new byte[large.length * 2];
        for (int at = 0; at < large.length; at += 500_000) {
            System.arraycopy(random(at, 500_000), 0, sparse, 2 * at, 500_000);
            System.arraycopy(large, at, sparse, 2 * at + 500_000, 500_000);
        }
        test.put("sparse", sparse);
        test.put("large", large);
        KitReader.OpenBucket bucket = kit("stayer").open(BUCKET);
        KitReader.Body replaced = bucket.find("sparse").orElseThrow();
        var out = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                if (size() == 0) {
                    test.put("sparse", NEW);
                    assertThat(test.collect().deletedBytes()).isGreaterThan(sparse.length);
                }
                super.write(bytes, offset, length);
            }
        };
        bucket.find("large").orElseThrow().copyTo(out);
        assertThat(Arrays.mismatch(out.toByteArray(), large)).isEqualTo(-1);
        assertThatThrownBy(() -> replaced.copyTo(new ByteArrayOutputStream())).hasMessageContaining("replaced");
        assertThat(bucket.find("larg")).isEmpty();
    }

    @Test
    void collectionDeletesNothingThatAPublicationStillNames() {
        AtomicBoolean failing = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((_, call) ->
                HookedCloud.failIf(failing.get() && call.startsWith("put published/"), CloudException.Kind.REFUSED));
        test.start().put("part", Arrays.copyOf(OLD, 200_000));
        KitReader kit = kit("stayer");
        failing.set(true);
        test.delete("old");
        Maintenance.CollectReport report = test.collect();
        assertThat(report.rewrittenPacks()).isPositive();
        assertThat(report.problems()).singleElement().asString().contains("Nothing is deleted");
        assertThat(restore(kit)).containsKeys("old", "part");
        test.store.maintenance().publish(BUCKET, false, Progress.NONE);
        assertThat(test.files("a", "published")).isEmpty();
        assertThat(test.collect().deletedBytes()).isPositive();
    }

    @Test
    void aRefreshWritesOnlyThePagesThatChangedAndShowsTheCloudsNoName() throws IOException {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 1500).forEach(i -> threads.execute(() -> test.put("folder/" + i, random(i, 20))));
        }
        KitReader kit = kit("stayer");
        List<Path> before = names("a");
        test.put("folder/777", NEW);
        refresh();
        List<Path> added = new ArrayList<>(names("a"));
        added.removeAll(before);
        assertThat(before).hasSizeGreaterThan(6).hasSameSizeAs(names("a"));
        assertThat(added).as("a map, a page and a head").hasSize(3);
        assertThat(restore(kit, "folder/77", () -> {}))
                .hasSize(11)
                .containsEntry("folder/777", NEW)
                .containsEntry("folder/779", random(779, 20));
        for (Path blob : test.files("a", "published")) {
            assertThat(Files.readString(blob, StandardCharsets.ISO_8859_1))
                    .doesNotContain(BUCKET, "staff", "folder", "owner");
        }
    }

    @Test
    void anObjectsPlacesMaySpanMapsAndPools() {
        test.pools = List.of(
                test.pools.getFirst(),
                new PoolConfig(
                        "fine",
                        List.of("d", "c", "b"),
                        2,
                        PoolConfig.DEFAULT_SCHEME,
                        256,
                        DedupScope.GLOBAL,
                        PoolConfig.EMBEDDED_KEY_SOURCE,
                        null));
        test.start().store.maintenance().moveBucket(BUCKET, "fine", Progress.NONE);
        byte[] large = random(3, 18_000_000);
        test.put("large", large);
        KitReader kit = kit("stayer");
        assertThat(test.files("a", "published")).isEmpty();
        test.toggle("c");
        Map<String, byte[]> restored = restore(kit);
        assertThat(Arrays.equals(restored.get("large"), large)).isTrue();
        assertThat(restored.get("old")).isEqualTo(OLD);
    }

    @Test
    void kitsAndEscrowExcludeEachOther() {
        kit("stayer");
        test.escrow = true;
        assertFails(REFUSED, "revoke the kits", test::start);
        test.escrow = false;
        test.start().store.admin().kits().revoke("stayer", 1);
        test.escrow = true;
        test.start();
        assertFails(REFUSED, "turn it off", () -> kit("stayer"));
    }
}
