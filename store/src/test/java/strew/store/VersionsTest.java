package strew.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import com.google.common.collect.Lists;
import com.google.common.primitives.UnsignedBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.store.config.DedupScope;

@Tag("slow")
class VersionsTest extends StoreTest {
    private static final List<String> KEYS = List.of("a", "a\0", "a\0b", "a\1", "a/b", "a/c", "b", "\0", "é");

    /// A marker has no bytes.
    private record Kept(String version, ByteBuffer bytes) {}

    /// Each key's versions, newest first.
    private final Map<String, List<Kept>> model =
            new TreeMap<>(Comparator.comparing(key -> key.getBytes(UTF_8), UnsignedBytes.lexicographicalComparator()));

    private VersioningSettings.Versioning versioning = VersioningSettings.Versioning.OFF;

    @Test
    void versionsFollowAPlainListThroughEveryStateAndARecovery() {
        var random = new Random(7);
        for (int step = 0; step < 170; step++) {
            if (step % 40 == 20) {
                keep(
                        versioning == VersioningSettings.Versioning.ENABLED
                                ? VersioningSettings.Versioning.SUSPENDED
                                : VersioningSettings.Versioning.ENABLED);
            }
            if (random.nextBoolean()) {
                put(KEYS.get(random.nextInt(KEYS.size())), random(step, random.nextInt(3) * 100));
            } else {
                deleteSome(random);
            }
            assertListed(1 + random.nextInt(6));
        }
        assertReadable();
        test.recover(test.loseGateway(), false);
        test.start().collect();
        assertListed(1000);
        assertReadable();
    }

    @Test
    void pagingWhileDeletingEachPageMissesNothing() {
        KEYS.forEach(key -> put(key, random(1, 10)));
        keep(VersioningSettings.Versioning.ENABLED);
        for (int round = 0; round < 3; round++) {
            KEYS.forEach(key -> put(key, random(2, 10)));
        }
        for (int size : List.of(1, 3)) {
            ObjectInfo last = null;
            for (int pages = 0; pages < (size == 1 ? 6 : 99); pages++) {
                List<ObjectInfo> page = Lists.transform(page(last, size).entries(), StoredObjects.Listed::object);
                if (!page.isEmpty()) {
                    test.store
                            .objects()
                            .deleteAll(BUCKET, Lists.transform(page, each -> deletion(each.key(), each.version())));
                    last = page.getLast();
                }
            }
        }
        test.store.buckets().delete(BUCKET);
        assertThat(test.store.status().logicalBytes()).isZero();
    }

    @Test
    void aDelimiterFoldsEveryVersionUnderAPrefix() {
        keep(VersioningSettings.Versioning.ENABLED);
        Stream.of("a\0x", "a\0x", "a\0y", "a\1", "b\0").forEach(key -> put(key, random(1, 1)));
        test.delete("b\0");
        var page = test.store.objects().listVersions(BUCKET, new ListQuery("", "\0", "", 10), null);
        assertThat(page.commonPrefixes()).containsExactly("a\0", "b\0");
        assertThat(page.entries()).extracting(entry -> entry.object().key()).containsExactly("a\1");
        assertThat(test.store
                        .objects()
                        .list(BUCKET, new ListQuery("", "\0", "", 10))
                        .commonPrefixes())
                .containsExactly("a\0");
    }

    @Test
    void racingWritersAndDeletersLeaveJustWhatWasAcknowledged() throws Exception {
        keep(VersioningSettings.Versioning.ENABLED);
        Set<String> kept = ConcurrentHashMap.newKeySet();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Void> racer = () -> {
                for (int round = 0; round < 12; round++) {
                    String version = round % 4 == 1
                            ? test.store
                                    .objects()
                                    .delete(BUCKET, Deletion.of("k"))
                                    .version()
                            : test.put("k", new byte[0]).version();
                    if (round % 3 == 0) {
                        kept.add(version);
                    } else {
                        test.store.objects().delete(BUCKET, deletion("k", version));
                    }
                }
                return null;
            };
            for (var ended : threads.invokeAll(Collections.nCopies(8, racer))) {
                ended.get();
            }
        }
        List<StoredObjects.Listed> listed = page(null, 1000).entries();
        assertThat(listed).extracting(entry -> entry.object().version()).containsExactlyInAnyOrderElementsOf(kept);
        assertThat(listed.getFirst().latest()).isTrue();
        assertThat(test.store.objects().find(BUCKET, "k", null))
                .isEqualTo(listed.getFirst().object());
        assertThat(test.store
                        .objects()
                        .list(BUCKET, new ListQuery("", "", "", 9))
                        .entries())
                .hasSize(listed.getFirst().object().marker() ? 0 : 1);
    }

    @Test
    void olderVersionsAreMovedRekeyedAndNamedWhenLost() {
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("other", 2, test.cloudNames, DedupScope.TWO_STAGE));
        test.start();
        keep(VersioningSettings.Versioning.ENABLED);
        String older = put("k", random(1, 50_000));
        put("k", random(2, 50_000));
        assertThat(test.store
                        .maintenance()
                        .moveBucket(BUCKET, "other", Progress.NONE)
                        .objects())
                .isEqualTo(2);
        assertThat(test.store.maintenance().rekey(BUCKET, true, Progress.NONE).rewrappedRoots())
                .isEqualTo(2);
        test.collect();
        assertReadable();

        List.of("a", "b", "c").forEach(cloud -> test.fillWithNoise(cloud, "packs"));
        List<Maintenance.LostObject> lost = new ArrayList<>();
        test.store.maintenance().scrub(new Maintenance.ScrubOptions(1, false), lost::add, Progress.NONE);
        assertThat(lost)
                .containsExactlyInAnyOrder(
                        new Maintenance.LostObject(BUCKET, "k", null, null),
                        new Maintenance.LostObject(BUCKET, "k", older, null));
    }

    @Test
    void aBucketWithOnlyAMarkerIsNotEmptyAndVersioningStays() {
        keep(VersioningSettings.Versioning.ENABLED);
        test.delete("never there");
        assertFails(
                StoreException.Reason.BUCKET_NOT_EMPTY,
                "delete markers",
                () -> test.store.buckets().delete(BUCKET));
        assertFails(StoreException.Reason.WRONG_STATE, "turned off", () -> keep(VersioningSettings.Versioning.OFF));
    }

    private void keep(VersioningSettings.Versioning state) {
        test.store.buckets().changeVersioning(BUCKET, _ -> new VersioningSettings(state, false, null));
        versioning = state;
    }

    private String put(String key, byte[] bytes) {
        String version = test.put(key, bytes).version();
        add(key, new Kept(version, ByteBuffer.wrap(bytes)));
        return version;
    }

    private void add(String key, Kept newest) {
        assertThat(newest.version().equals("null")).isEqualTo(versioning != VersioningSettings.Versioning.ENABLED);
        versionsOf(key)
                .removeIf(each ->
                        each.version().equals("null") && newest.version().equals("null"));
        versionsOf(key).addFirst(newest);
    }

    /// A batch on one key, so that its deletions meet inside a transaction.
    private void deleteSome(Random random) {
        String key = KEYS.get(random.nextInt(KEYS.size()));
        List<Kept> versions = versionsOf(key);
        List<Deletion> batch = Stream.generate(() -> random.nextInt(versions.size() + 2))
                .limit(1 + random.nextInt(3))
                .map(at ->
                        deletion(key, at < versions.size() ? versions.get(at).version() : at % 2 == 0 ? "null" : null))
                .toList();
        Iterator<Deletion.Outcome> outcomes =
                test.store.objects().deleteAll(BUCKET, batch).iterator();
        for (Deletion deletion : batch) {
            var done = (Deletion.Done) outcomes.next();
            if (deletion.version() == null && versioning != VersioningSettings.Versioning.OFF) {
                assertThat(done.marker()).isTrue();
                add(key, new Kept(done.version(), null));
            } else {
                versions.removeIf(each -> each.version().equals(requireNonNullElse(deletion.version(), "null")));
            }
        }
    }

    private static Deletion deletion(String key, String version) {
        return new Deletion(key, version, false, Precondition.NONE);
    }

    private List<Kept> versionsOf(String key) {
        return model.computeIfAbsent(key, _ -> new ArrayList<>());
    }

    private Listing<StoredObjects.Listed> page(ObjectInfo after, int size) {
        var query = new ListQuery("", "", after == null ? "" : after.key(), size);
        return test.store.objects().listVersions(BUCKET, query, after == null ? null : after.version());
    }

    private void assertListed(int pageSize) {
        List<List<Object>> expected = new ArrayList<>();
        model.forEach((key, versions) -> versions.forEach(each ->
                expected.add(List.of(key, each.version(), each.bytes() == null, each.equals(versions.getFirst())))));
        List<StoredObjects.Listed> listed = new ArrayList<>();
        Listing<StoredObjects.Listed> page;
        do {
            page = page(listed.isEmpty() ? null : listed.getLast().object(), pageSize);
            listed.addAll(page.entries());
        } while (page.next() != null);
        assertThat(Lists.<StoredObjects.Listed, List<Object>>transform(
                        listed,
                        each -> List.of(
                                each.object().key(),
                                each.object().version(),
                                each.object().marker(),
                                each.latest())))
                .isEqualTo(expected);
        assertThat(Lists.transform(
                        test.store
                                .objects()
                                .list(BUCKET, new ListQuery("", "", "", 99))
                                .entries(),
                        ObjectInfo::key))
                .isEqualTo(model.keySet().stream()
                        .filter(key -> !versionsOf(key).isEmpty()
                                && versionsOf(key).getFirst().bytes() != null)
                        .toList());
    }

    private void assertReadable() {
        long bytes = 0;
        for (String key : model.keySet()) {
            for (Kept kept : versionsOf(key)) {
                if (kept.bytes() != null) {
                    try (OpenObject object = test.store.objects().open(BUCKET, key, kept.version())) {
                        assertThat(TestStore.read(object, 0, object.info().size()))
                                .isEqualTo(kept.bytes().array());
                    }
                    bytes += kept.bytes().remaining();
                }
            }
        }
        assertThat(test.store.status().logicalBytes()).isPositive().isEqualTo(bytes);
    }
}
