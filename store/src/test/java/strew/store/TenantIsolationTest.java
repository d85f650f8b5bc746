package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.io;
import static strew.store.TestStore.random;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import strew.codec.Fingerprint;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;

/// A write does the same work, with the same hits and misses, whether or not another tenant has its data.
class TenantIsolationTest {
    private static final int CHUNK = 4096;
    /// Few enough for one recipe chunk, whatever their secrets.
    private static final int CHUNKS = 8;
    /// Where data is. The other tables are also read by background work, and by name alone.
    private static final Set<Table> OF_DATA = Set.of(Table.INDEX, Table.HINT, Table.PACK, Table.CONDEMNED);

    @TempDir
    private Path root;

    private final Multiset<String> work = ConcurrentHashMultiset.create();
    private final AtomicReference<Runnable> afterNextLookUp = new AtomicReference<>();
    private final Thread writer = Thread.currentThread();
    private volatile boolean counting;
    private TestStore test;
    private int names;

    private void start(DedupScope scope) {
        // With 1 of 1, no cloud is asked or spared for being slow.
        test = new TestStore(root, 1, 1);
        test.pools = Stream.of("default", "second")
                .map(name -> new PoolConfig(
                        name,
                        test.cloudNames,
                        1,
                        PoolConfig.DEFAULT_SCHEME,
                        null,
                        "fixed",
                        CHUNK,
                        scope,
                        PoolConfig.EMBEDDED_KEY_SOURCE,
                        null))
                .toList();
        test.start().withBucket();
        test.store.buckets().create("theirs", "them", "another tenant");
        test.store.buckets().create("far", "owner", "tenant");
        test.store.maintenance().moveBucket("far", "second", Progress.NONE);
        test.eachCloud = HookedCloud.with((_, call) -> {
            if (call.contains(" packs/")) {
                count("cloud " + call.substring(0, call.indexOf(' ')));
                awaitLookUps();
            }
        });
        HookedCatalog.restart(test, new Counter());
        test.put("first", new byte[1]); // What a start leaves to the first write is done.
        test.put("far", "first", new byte[1]);
    }

    /// A pack that lands in the middle of its own write's next look-up has that repeated, whatever other tenants hold.
    private void awaitLookUps() {
        Stopwatch waited = Stopwatch.createStarted();
        while (counting
                && Thread.currentThread() != writer
                && waited.elapsed(TimeUnit.SECONDS) < 2
                && Stream.of(writer.getStackTrace())
                        .noneMatch(frame -> frame.getClassName().endsWith(".Host")
                                && frame.getMethodName().equals("join"))) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    private final class Counter implements HookedCatalog.Hook {
        @Override
        public void afterRead(Key key, boolean found) {
            Table table = tableOf(key);
            boolean byWriter = Thread.currentThread().equals(writer);
            if (OF_DATA.contains(table) || (byWriter && table.journalled())) {
                count(table + (found ? " hit" : " miss"));
            }
            Runnable meanwhile = OF_DATA.contains(table) && byWriter ? afterNextLookUp.getAndSet(null) : null;
            if (meanwhile != null) {
                counting = false;
                meanwhile.run();
                counting = true;
            }
        }

        @Override
        public void beforeApply(Batch batch) {
            for (Key key : batch.reads()) {
                if (OF_DATA.contains(tableOf(key))) {
                    count(tableOf(key) + (batch.expected().containsKey(key) ? " condition" : " change"));
                }
            }
        }

        private static Table tableOf(Key key) {
            return Stream.of(Table.values())
                    .filter(table -> table.holds(key))
                    .findAny()
                    .orElseThrow();
        }
    }

    @AfterEach
    void closeStore() {
        test.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"TWO_STAGE", "TENANT"})
    void everyKindOfWriteDoesTheSameWorkForARightGuessAndAWrongOne(DedupScope scope) {
        start(scope);
        byte[] held = data(1);
        test.put("theirs", "k", held);
        List<Multiset<String>> right = workOfEveryKind(held);
        assertThat(right).isEqualTo(workOfEveryKind(data(2))).noneMatch(Multiset::isEmpty);
    }

    @Test
    void theCountsDoTellThemApartWhereTheScopeIsGlobal() {
        start(DedupScope.GLOBAL);
        test.put("theirs", "k", data(1));
        assertThat(workOf(() -> put(data(1)))).isNotEqualTo(workOf(() -> put(data(2))));
    }

    @Test
    void aPartDoesTheSameWork() {
        start(DedupScope.TWO_STAGE);
        test.put("theirs", "k", data(1));
        assertThat(workOfPart(data(1))).isEqualTo(workOfPart(data(2))).contains("cloud put");
    }

    @Test
    void anotherTenantsWriteInProgressChangesNothing() {
        start(DedupScope.TWO_STAGE);
        try (var _ = test.draft("theirs", data(1))) {
            assertThat(workOf(() -> put(data(1)))).isEqualTo(workOf(() -> put(data(2))));
        }
    }

    @Test
    void anotherTenantsCommitInTheMidstOfAWriteChangesNothing() {
        start(DedupScope.TWO_STAGE);
        Multiset<String> alone = workOf(() -> put(data(2)));
        afterNextLookUp.set(() -> test.put("theirs", "k", data(1)));
        assertThat(workOf(() -> put(data(1)))).isEqualTo(alone);
        assertThat(test.get("theirs", "k")).isEqualTo(data(1));
    }

    @Test
    void anObjectCopiedFromOneTenantShowsNothingOfAThird() {
        start(DedupScope.TWO_STAGE);
        test.store.buckets().create("third", "third", "a third tenant");
        for (int seed : List.of(1, 2)) {
            test.put("theirs", "k", data(seed));
            try (OpenObject source = test.store.objects().open("theirs", "k")) {
                test.store.objects().copy(source, BUCKET, "k" + seed, "tenant", PLAIN, Precondition.NONE);
            }
        }
        test.put("third", "k", data(1));
        assertThat(workOf(() -> withObject("k1", source -> copy(source, "far"))))
                .isEqualTo(workOf(() -> withObject("k2", source -> copy(source, "far"))));
    }

    /// A condition on a row that tenants share would make one gateway's commit start again after another's.
    @Test
    void aCommitRestsOnNoRowOfTheIndex() {
        start(DedupScope.TWO_STAGE);
        assertThat(workOf(() -> put(data(1))))
                .contains("INDEX change")
                .doesNotContain("INDEX condition", "INDEX hit", "INDEX miss");
    }

    @Test
    void whatATenantHasDeletedLeavesNoTraceOfAnothersCopy() {
        start(DedupScope.TWO_STAGE);
        test.put("theirs", "k", data(1));
        test.put("k", data(1));
        test.collect();
        test.delete("k");
        test.collect();
        assertThat(workOf(() -> put(data(1)))).isEqualTo(workOf(() -> put(data(2))));
    }

    @Test
    void aPieceThatRepeatsIsLookedUpOnce() {
        start(DedupScope.TWO_STAGE);
        byte[] stored = random(1, 64);
        put(stored);
        // Under 16 pieces make no recipe chunk before the end. The first is looked up by its id, and the second by its
        // hint.
        assertThat(workOf(() -> splice(push -> repeat(push, random(2, 64), 15))))
                .isEqualTo(workOf(() -> splice(push -> repeat(push, random(3, 64), 2))));
        assertThat(workOf(() -> splice(push -> repeat(push, stored, 15))))
                .isEqualTo(workOf(() -> splice(push -> repeat(push, stored, 2))));
        Splice.Proven proven = proofs(data(4)).getFirst();
        assertThat(workOf(() -> splice(push -> push.holds(Collections.nCopies(1000, proven)))))
                .isEqualTo(workOf(() -> splice(push -> push.holds(List.of(proven)))));
    }

    /// First as a guess that is never stored, and then as the tenant's own, beside any other's copy.
    private List<Multiset<String>> workOfEveryKind(byte[] bytes) {
        String key = "own" + names++;
        return List.of(
                workOf(() -> splice(push -> repeat(push, bytes, 1))),
                workOf(() -> splice(
                        push -> assertThat(push.holds(proofs(bytes)).isEmpty()).isTrue())),
                workOf(() -> test.put(key, bytes)),
                workOf(() -> put(bytes)),
                workOf(() -> splice(push -> push.skip(proofs(bytes)))),
                workOf(() -> withObject(key, base -> splice(push -> push.copy(base, 0, bytes.length, _ -> {})))),
                workOf(() -> withObject(key, source -> copy(source, BUCKET))),
                workOf(() -> withObject(key, source -> copy(source, "far"))));
    }

    private Multiset<String> workOfPart(byte[] bytes) {
        String id = test.store.uploads().create(BUCKET, "k", new TreeMap<>()).id();
        return workOf(() -> {
            try (Draft draft = test.draft(BUCKET, bytes)) {
                test.store.uploads().putPart(draft, "k", id, 1, PLAIN);
            }
        });
    }

    private Multiset<String> workOf(Runnable write) {
        work.clear();
        counting = true;
        write.run();
        counting = false;
        return TreeMultiset.create(work);
    }

    private void count(String step) {
        if (counting) {
            work.add(step);
        }
    }

    private void put(byte[] bytes) {
        test.put("put" + names++, bytes);
    }

    private void copy(OpenObject source, String bucket) {
        test.store.objects().copy(source, bucket, "copy" + names++, "tenant", PLAIN, Precondition.NONE);
    }

    private void withObject(String key, Consumer<OpenObject> use) {
        try (OpenObject object = test.store.objects().open(BUCKET, key)) {
            use.accept(object);
        }
    }

    /// A push that is given up, as one with a wrong digest is.
    private void splice(Consumer<Splice> steps) {
        try (Splice push = test.store.objects().splice(BUCKET, "tenant", 0)) {
            steps.accept(push);
        }
    }

    private static void repeat(Splice push, byte[] piece, int times) {
        for (int i = 0; i < times; i++) {
            io(() -> {
                push.write(new ByteArrayInputStream(piece), piece.length);
                return push;
            });
        }
    }

    private static List<Splice.Proven> proofs(byte[] bytes) {
        return IntStream.range(0, CHUNKS)
                .mapToObj(i -> new Splice.Proven(Fingerprint.of(bytes, i * CHUNK, CHUNK), CHUNK))
                .toList();
    }

    private static byte[] data(long seed) {
        return random(seed, CHUNKS * CHUNK);
    }
}
