package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.PLAIN;
import static strew.store.TestStore.random;

import com.google.common.primitives.Bytes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudException;
import strew.codec.ChunkId;
import strew.store.Maintenance.CollectOptions;
import strew.store.Maintenance.CollectReport;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.config.CloudConfig;
import strew.store.config.DatabaseConfig;
import strew.store.config.DedupScope;
import strew.store.engine.Examiner;
import strew.store.engine.LocalCatalog;
import strew.store.engine.SetClock;
import strew.store.journal.log.JournalQuorum;
import strew.store.pool.TenantId;
import strew.testbed.Postgres;

/// After a purge, nothing that was deleted can be found on the clouds, even with every key.
class PurgeTest {
    private static final byte[] KEPT = random(1, 200_000);
    /// It shares nearly all its chunks with what is kept, so its pack is not sparse once it has gone.
    private static final byte[] SECRET = Bytes.concat(KEPT, random(2, 6_000));

    @TempDir
    Path root;

    private final SetClock clock = new SetClock(Instant.now());
    private final Examiner examiner = new Examiner();
    private final Map<String, LockingCloud> versioned = new TreeMap<>();
    private TestStore test;

    @BeforeEach
    void create() {
        test = new TestStore(root, 2, 4);
        test.tuning = test.tuning.withLease(Duration.ofMillis(150));
    }

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void noDeletedNameChunkOrRootIsLeftAsItIsAfterAPlainCollection() throws Exception {
        open().withBucket();
        Set<ChunkId> needed = chunksOfKept();
        List<byte[]> roots = writeAndDeleteSecrets();
        Path unfinished = Files.write(test.cloud("a").resolve(".tmp/crashed.part"), SECRET);
        Files.setLastModifiedTime(unfinished, FileTime.from(Instant.now().minusSeconds(600)));
        Path cached = Files.write(root.resolve("state/recipes/" + "ab".repeat(16)), SECRET);

        assertThat(test.collect().problems()).isEmpty();
        Examiner.Findings collected = examine();
        assertThat(collected.chunkIds()).containsAll(needed).hasSizeGreaterThan(needed.size());
        assertThat(List.of(
                        "secret-key", "secret-bucket", "secret-upload", "secret-prefix", "secret-setting", "secret@"))
                .allMatch(name -> !collected.holding(name).isEmpty());
        assertThat(collected.holding(roots.getFirst())).isNotEmpty();

        CollectReport planned = purge(true);
        assertThat(planned.rewrittenPacks()).isPositive();
        assertThat(examine().chunkIds()).isEqualTo(collected.chunkIds());

        assertThat(purge(false).problems()).isEmpty();
        assertErased(needed, roots);
        assertThat(List.of(unfinished, cached)).noneMatch(Files::exists);
        assertThat(test.store.admin().audit().list(Long.MAX_VALUE, 9))
                .extracting(entry -> entry.actor() + " " + entry.detail() + " " + entry.outcome())
                .containsExactly(
                        "ann {\"name\":\"eve\",\"email\":\"[erased]\"} done: access key key-eve",
                        "ann {\"bucket\":\"[erased]\"} refused: [erased]",
                        "ann {\"kind\":\"rewind\",\"bucket\":\"bucket\",\"prefix\":\"[erased]\"} done: {\"restored\":3,\"notes\":[\"[erased]\"]}");

        test.recover(test.loseGateway(), false);
        assertThat(open().get("kept")).isEqualTo(KEPT);
    }

    @Test
    void aPurgeAloneDoesAllThatWhateverIsStillBilled() throws Exception {
        test.eachCloud = cloud -> new CloudConfig(cloud.name(), cloud.cloud(), true, 0, Duration.ofDays(90), true);
        open().withBucket();
        putKept();
        Set<ChunkId> needed = examine().chunkIds();
        List<byte[]> roots = writeAndDeleteSecrets();
        assertThat(examine().holding(roots.getLast())).as("the published root").isNotEmpty();

        assertThat(purge(false).problems()).isEmpty();

        assertErased(needed, roots);
    }

    @Test
    void noTableShowsThatATenantOnceHadWhatAnotherStillHas() throws Exception {
        test.pools = List.of(TestStore.pool("default", 2, test.cloudNames, DedupScope.GLOBAL));
        open().withBucket();
        test.store.buckets().create("first", "owner", "former");
        test.put("first", "k", KEPT);
        test.put("kept", KEPT);
        test.store.objects().delete("first", Deletion.of("k"));
        test.collect();
        TenantId former = TenantId.named("former");
        assertThat(examine().chunks())
                .anyMatch(chunk -> chunk.holding().owners().containsKey(former));

        assertThat(purge(false).problems()).isEmpty();

        assertThat(examine().chunks())
                .isNotEmpty()
                .noneMatch(chunk -> chunk.holding().owners().containsKey(former));
        assertThat(purge(false).rewrittenPacks()).isZero();
    }

    @Test
    void aCloudThatIsDownIsNamedAndErasedByTheNextPurge() throws Exception {
        open().withBucket();
        Set<ChunkId> needed = chunksOfKept();
        List<byte[]> roots = writeAndDeleteSecrets();
        test.toggle("d");

        assertThat(purge(true).problems()).anyMatch(text -> text.contains("Cloud d is down"));
        assertThat(purge(false).problems())
                .anyMatch(text -> text.contains("Cloud d is down"))
                .anyMatch(text -> text.contains("cannot be rewritten now"));

        test.toggle("d");
        assertThat(purge(false).problems()).isEmpty();
        assertErased(needed, roots);
    }

    @Test
    void aCloudThatIsDownForOnlyPartOfAPurgeIsNamed() {
        open().withBucket();
        test.put("secret-key", SECRET);
        test.delete("secret-key");
        AtomicBoolean down = new AtomicBoolean();
        CollectReport report = test.store.maintenance().collect(CollectOptions.purge(false), (step, _, _) -> {
            if (step.equals(down.get() ? "erasing the gateways' own copies" : "waiting for earlier writes")) {
                down.set(!down.get());
                test.toggle("d");
                test.store.status();
            }
        });
        assertThat(report.problems()).containsExactly("Cloud d was down, so deleted data and names may remain there.");
    }

    @Test
    void aCloudThatHasLeftTheJournalLosesItsOldSegments() throws Exception {
        open().withBucket();
        test.put("secret-key", SECRET);
        test.delete("secret-key");
        test.eachCloud = cloud -> cloud.withJournal(!cloud.name().equals("d"));
        open();
        TestStore.eventually(
                () -> JournalQuorum.stored(LocalCatalog.of(test.store)).groups().size() == 1);
        assertThat(examine().holding("secret-key")).anyMatch(blob -> blob.startsWith("d:"));

        assertThat(purge(false).problems()).isEmpty();

        assertThat(examine().holding("secret-key")).isEmpty();
    }

    @Test
    void aReadOfADeletedObjectIsLeftWholeAndNamed() throws Exception {
        open().withBucket();
        test.put("secret-key", SECRET);
        try (OpenObject reading = test.store.objects().open(BUCKET, "secret-key")) {
            test.delete("secret-key");

            CollectReport report = test.store.maintenance().collect(CollectOptions.purge(false), (step, _, _) -> {
                if (step.contains("reads of deleted")) {
                    clock.pass(Duration.ofMinutes(2));
                }
            });

            assertThat(report.problems()).containsExactly("Clients are still reading 1 deleted object.");
            assertThat(TestStore.read(reading, 0, SECRET.length)).isEqualTo(SECRET);
        }
        assertThat(purge(false).problems()).isEmpty();
        assertThat(examine().chunks()).isEmpty();
    }

    @Test
    void aGatewayThatDoesNotShipPurgesTheJournalAndTheOthersCaches(@TempDir Path directory) throws Exception {
        try (Postgres server = Postgres.start(directory);
                TestStore other = new TestStore(root, 2, 4)) {
            test.database = new DatabaseConfig(server.newDatabase(), null, DatabaseConfig.FEWEST_CONNECTIONS);
            test.start().withBucket();
            test.put("secret-key", SECRET);
            test.delete("secret-key");
            Path cache = root.resolve("state/recipes");
            assertThat(cache).isNotEmptyDirectory();
            other.database = test.database;
            other.tuning = test.tuning;
            other.state = "other";

            CollectReport report =
                    other.start().store.maintenance().collect(CollectOptions.purge(false), Progress.NONE);

            assertThat(report.problems()).isEmpty();
            assertThat(examine().holding("secret-key")).isEmpty();
            assertThat(cache).isEmptyDirectory();
            test.close();
        }
    }

    @Test
    void aProvidersOldVersionsGoTooAndACloudThatHidesThemIsNamed() throws Exception {
        AtomicBoolean denied = new AtomicBoolean();
        useBuckets(
                null,
                (cloud, call) -> HookedCloud.failIf(
                        denied.get() && cloud.equals("b") && call.equals("list reserve/"),
                        CloudException.Kind.REFUSED));
        open().withBucket();
        putKept();
        Set<ChunkId> needed = examine().chunkIds();
        List<byte[]> roots = writeAndDeleteSecrets();
        test.collect();
        assertThat(examine().holding(roots.getLast()))
                .as("an old version of a page")
                .isNotEmpty();

        assertThat(purge(false).problems()).isEmpty();

        assertErased(needed, roots);
        denied.set(true);
        assertThat(purge(false).problems()).singleElement().asString().startsWith("Cloud b may keep old versions");
    }

    @Test
    void whatLocksHoldIsNamedWithADateAfterWhichACollectionErasesIt() throws Exception {
        useBuckets(Duration.ofDays(2), (_, _) -> {});
        open().withBucket();
        putKept();
        Set<ChunkId> needed = examine().chunkIds();
        List<byte[]> roots = writeAndDeleteSecrets();
        assertThat(purge(true).problems()).contains("Cloud a keeps what is deleted until its locks end.");

        CollectReport report = purge(false);

        assertThat(report.problems()).singleElement().asString().startsWith("Provider locks hold");
        assertThat(examine().holding("secret")).isNotEmpty();
        clock.pass(Duration.between(clock.now(), report.lockedUntil()).plusMinutes(1));
        assertThat(test.collect().problems()).isEmpty();
        assertErased(needed, roots);

        versioned.get("b").delete("store");
        assertThat(purge(true).problems()).anyMatch(text -> text.startsWith("Cloud b has been tampered with"));
    }

    /// Puts the store on buckets that keep versions.
    private void useBuckets(Duration lock, HookedCloud.Hook hook) {
        test.cloudNames.forEach(name -> versioned.put(name, new LockingCloud(name, clock::now, clock::nanoTime)));
        test.eachCloud = cloud -> HookedCloud.with(hook)
                .apply(cloud.withCloud(versioned.get(cloud.name())).withLock(lock));
    }

    /// Its bucket is published first, since that would rewrite it.
    private void putKept() {
        test.store.maintenance().publish(BUCKET, true, Progress.NONE);
        test.put("kept", KEPT);
    }

    /// The chunks that [#KEPT] has, of which the store then holds none.
    private Set<ChunkId> chunksOfKept() throws Exception {
        putKept();
        Set<ChunkId> ids = examine().chunkIds();
        test.delete("kept");
        test.collect();
        assertThat(examine().chunks()).isEmpty();
        return ids;
    }

    /// Leaves only the object `kept`. Gives a deleted root in both its forms.
    private List<byte[]> writeAndDeleteSecrets() {
        Buckets buckets = test.store.buckets();
        test.put("secret-key", SECRET);
        test.put("kept", KEPT);
        List<byte[]> roots = Examiner.rootsOf(test.store, BUCKET, "secret-key");
        buckets.create(
                "secret-bucket", "owner", "tenant", VersioningSettings.UNVERSIONED, Map.of("tags", "secret-setting"));
        test.put("secret-bucket", "secret-key", random(3, 20_000));
        for (String bucket : List.of(BUCKET, "secret-bucket")) {
            test.store.maintenance().publish(bucket, true, Progress.NONE);
            examiner.keepKeysOf(test.store, bucket);
        }
        String upload = test.store
                .uploads()
                .create(BUCKET, "secret-upload", new TreeMap<>())
                .id();
        try (Draft draft = test.draft(BUCKET, random(4, 20_000))) {
            test.store.uploads().putPart(draft, "secret-upload", upload, 1, PLAIN);
        }
        test.store.uploads().abort(BUCKET, "secret-upload", upload);
        audit(
                "job.start",
                "{\"kind\":\"rewind\",\"bucket\":\"bucket\",\"prefix\":\"secret-prefix\"}",
                "done: {\"restored\":3,\"notes\":[\"secret\"]}");
        audit("policy.clear", "{\"bucket\":\"secret-bucket\"}", "refused: The bucket secret-bucket does not exist.");
        audit("user.add", "{\"name\":\"eve\",\"email\":\"secret@example.com\"}", "done: access key key-eve");
        test.delete("secret-key");
        test.store.objects().delete("secret-bucket", Deletion.of("secret-key"));
        buckets.delete("secret-bucket");
        return roots;
    }

    private void audit(String action, String detail, String outcome) {
        test.store
                .admin()
                .audit()
                .begin("ann", action, detail, Goal.of(Goal.Kind.MAINTENANCE, ""))
                .end(Outcome.parse(outcome));
    }

    private void assertErased(Set<ChunkId> needed, List<byte[]> roots) throws Exception {
        Examiner.Findings found = examine();
        assertThat(found.holding("secret")).isEmpty();
        assertThat(roots).allMatch(bytes -> found.holding(bytes).isEmpty());
        assertThat(found.chunkIds()).isEqualTo(needed);
        assertThat(found.unexplained()).isEmpty();
        assertThat(found.holding("kept"))
                .anyMatch(blob -> blob.contains("checkpoints/"))
                .anyMatch(blob -> blob.contains("published/"));
        assertThat(test.get("kept")).isEqualTo(KEPT);
    }

    private TestStore open() {
        test.close();
        test.store = clock.open(test.config());
        return test;
    }

    private CollectReport purge(boolean dryRun) {
        return test.store.maintenance().collect(CollectOptions.purge(dryRun), Progress.NONE);
    }

    private Examiner.Findings examine() throws Exception {
        List<Examiner.Blob> blobs = Examiner.blobsOf(test);
        versioned.forEach((cloud, bucket) -> bucket.all("").stream()
                .filter(version -> !version.marker())
                .forEach(version -> blobs.add(new Examiner.Blob(cloud, version.name(), version.bytes()))));
        return examiner.examine(test.store, root.resolve(test.keyFile), blobs);
    }
}
