package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.io;
import static strew.store.TestStore.random;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import com.google.common.reflect.Reflection;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.Cloud;
import strew.cloud.directory.DirectoryCloud;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Table;
import strew.store.catalog.postgres.Database;
import strew.store.catalog.postgres.PostgresCatalog;
import strew.store.cluster.Membership;
import strew.store.config.CloudConfig;
import strew.store.config.DatabaseConfig;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.config.Schedule;
import strew.store.engine.Catalogs;
import strew.store.engine.Store;
import strew.store.engine.StoreOpener;
import strew.store.engine.Stores;
import strew.store.journal.Forger;
import strew.store.keys.KeyRoster;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.SystemHost;
import strew.testbed.Postgres;

/// The upgrade of a store in format 1 that has every kind of record: the fixture `features`.
@Tag("slow")
class UpgradeTest {
    private static final Path FIXTURE = Path.of("../it/src/test/resources/fixtures/0.1.0.zip");
    private static final String STATE = "strew-data/state";
    private static final String KEY_FILE = "strew-data/recovery.key";
    private static final Key JOURNAL_ROW = Table.LOCAL.key().with("journal");
    private static final ListQuery ALL = new ListQuery("", "", "", 1000);
    private static final int QUORUM = 3;

    /// What a kill would leave: the clouds in a folder, and the catalog's rows.
    private record Image(Path root, Batch rows) {}

    /// What the fixture holds. Reading it takes seconds, so only the first test does.
    private static Map<String, String> contents;

    @TempDir
    private Path folder;

    private Path released;

    @BeforeEach
    void readTheFixture() throws IOException {
        released = unpack("released");
        if (contents != null) {
            return;
        }
        Map<String, String> blobs = blobsOf(released);
        try (TestStore reader = storeAt(released)) {
            reader.state = "read-only";
            reader.recover(released.resolve(KEY_FILE), true);
            contents = contentsOf(reader.start().store);
        }
        assertThat(contents).hasSizeGreaterThan(50);
        assertThat(blobsOf(released))
                .as("the clouds after a read-only recovery")
                .isEqualTo(blobs);
    }

    @Test
    void aKillBeforeAnyWriteLeavesAStoreThatOpensAndRecovers() throws Exception {
        List<Image> images = imagesOfAnUpgrade();

        assertThat(images).hasSizeGreaterThan(12);
        images.forEach(this::assertEarlierReleasesAreShutOutFirst);
        try (var threads = Executors.newFixedThreadPool(6)) {
            for (Future<?> done : threads.invokeAll(images.stream()
                    .<Callable<Object>>map(image -> Executors.callable(() -> openAndRecover(image)))
                    .toList())) {
                done.get();
            }
        }
    }

    @Test
    void aSharedCatalogIsUpgradedOnlyOnceItsEarlierGatewaysHaveStopped() throws Exception {
        try (Postgres server = Postgres.start(folder.resolve("postgres"));
                TestStore test = storeAt(released)) {
            String url = server.newDatabase();
            test.database = new DatabaseConfig(url, null, DatabaseConfig.FEWEST_CONNECTIONS);
            Stores.moveCatalog(released.resolve(STATE), test.database, true, Progress.NONE);
            server.sql(url, "UPDATE strew_catalog SET value = set_byte(value, 0, 1) WHERE key = '\\x00'");
            String versions =
                    "SELECT string_agg(get_byte(value, 0)::text, ' ') FROM strew_catalog WHERE key IN ('\\x00', 'ljournal')";

            try (Catalog table = PostgresCatalog.open(new Database(test.database), "strew_catalog");
                    var _ = Membership.join(new SystemHost(), table, "an earlier gateway's layout")) {
                assertFails(REFUSED, "stop every gateway before you upgrade the store", test::start);
                assertThat(server.sql(url, versions).strip()).isEqualTo("1 1");
            }

            assertThat(contentsOf(test.start().store)).isEqualTo(contents);
            assertThat(server.sql(url, versions).strip()).isEqualTo("2 2");
        }
    }

    @Test
    void aKeyThatFormat1RetiredForgesNothing() throws IOException {
        forgeOn("a"); // The other clouds outvote one.
        assertThat(recoveredContents("before the upgrade")).isEqualTo(contents);

        try (TestStore test = storeAt(released).start()) {
            TestStore.eventually(
                    () -> !test.store.status().warnings().toString().contains("being retired"));
            forgeOn("b"); // Against two, only the markers' floor helps.
            assertThat(recoveredContents("after the upgrade")).isEqualTo(contents);
        }
    }

    @Test
    void theKitsOfFormat1LastUntilKeysAreRetiredAgain() {
        try (TestStore test = storeAt(released).start()) {
            TestStore.eventually(
                    () -> !test.store.status().warnings().toString().contains("being retired"));
            assertThat(test.store.status().warnings().toString()).contains("and then issue new kits");

            assertThat(test.store.maintenance().retireEarlierKeys().kitsToIssue())
                    .isNotEmpty();

            assertThat(test.store.status().warnings().toString()).doesNotContain("kits");
            assertWholeAndWritable(test);
        }
    }

    @Test
    void theAuthorityOfFormat1EndsWithItsLastKit() {
        try (TestStore test = storeAt(released).start()) {
            TestStore.eventually(
                    () -> !test.store.status().warnings().toString().contains("being retired"));
            var admin = test.store.admin();
            for (var user : admin.users().list("", 100)) {
                user.kits().forEach(kit -> admin.kits().revoke(user.name(), kit.serial()));
            }
            TestStore.eventually(
                    () -> !test.store.status().warnings().toString().contains("kits"));
        }
        try (var catalog = new RocksCatalog(released.resolve(STATE).resolve("catalog"))) {
            assertThat(KeyRoster.stored(catalog).authorityOutdated()).isFalse();
        }
    }

    private void forgeOn(String name) throws IOException {
        var cloud = new DirectoryCloud(released.resolve("clouds").resolve(name));
        new Forger(new SystemHost(), cloud, RecoveryKey.read(released.resolve(KEY_FILE)))
                .plant(Forger.Kind.LATER_CHECKPOINT);
    }

    private Map<String, String> recoveredContents(String state) {
        try (TestStore reader = storeAt(released)) {
            reader.state = state;
            reader.recover(released.resolve(KEY_FILE), true);
            return contentsOf(reader.start().store);
        }
    }

    @Test
    void aLaterFormatIsRefusedAndLeftAsItIs() {
        byte[] later;
        try (var catalog = new RocksCatalog(released.resolve(STATE).resolve("catalog"))) {
            later = catalog.get(JOURNAL_ROW);
            later[0] = 3;
            catalog.apply(new Batch().write(JOURNAL_ROW, later));
        }

        assertFails(REFUSED, "use a newer strew", storeAt(released)::start);

        try (var catalog = new RocksCatalog(released.resolve(STATE).resolve("catalog"))) {
            assertThat(catalog.get(JOURNAL_ROW)).isEqualTo(later);
        }
    }

    /// Starts on the fixture, and stops the world before each write to a cloud or the catalog, until a change of its
    /// own has been acknowledged.
    private List<Image> imagesOfAnUpgrade() throws IOException {
        Path root = unpack("running");
        List<Image> images = new ArrayList<>();
        var catalog = new RocksCatalog(root.resolve(STATE).resolve("catalog"));
        Runnable takeImage = () -> images.add(imageOf(root, catalog, "image-" + images.size()));
        TestStore test = storeAt(root);
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                beforeEach(Set.of("put", "delete"), takeImage, Cloud.class, cloud.cloud()),
                cloud.local(),
                cloud.cost(),
                cloud.minimumBilled(),
                cloud.journal());
        Catalog watched = beforeEach(Set.of("apply"), takeImage, Catalog.class, catalog);
        Catalogs catalogs = Reflection.newProxy(Catalogs.class, (_, method, _) -> switch (method.getName()) {
            case "open" -> watched;
            case "exists" -> true;
            case "shared" -> false;
            default -> throw new UnsupportedOperationException(method.getName());
        });
        try (Store store = StoreOpener.open(test.config(), new SystemHost(), catalogs)) {
            store.buckets().changeSetting("moved", "upgraded", _ -> "yes");
            synchronized (takeImage) {
                takeImage.run();
                return List.copyOf(images);
            }
        }
    }

    private static <T> T beforeEach(Set<String> methods, Runnable step, Class<T> type, T target) {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            try {
                if (!methods.contains(method.getName())) {
                    return method.invoke(target, arguments);
                }
                synchronized (step) {
                    step.run();
                    return method.invoke(target, arguments);
                }
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private Image imageOf(Path root, Catalog catalog, String name) {
        Batch rows = new Batch();
        for (Table table : Table.values()) {
            catalog.rows(table.key()).forEach(row -> rows.write(row.key(), row.value()));
        }
        copyClouds(root, folder.resolve(name));
        return new Image(folder.resolve(name), rows);
    }

    /// The catalog's row comes before any other change, and a quorum of epoch markers before any other blob.
    private void assertEarlierReleasesAreShutOutFirst(Image image) {
        Set<String> added = Sets.difference(
                blobsOf(image.root()).keySet(), blobsOf(released).keySet());
        long markers = added.stream().filter(name -> name.contains("/epochs/")).count();
        if (image.rows().writes().get(JOURNAL_ROW)[0] == 1) {
            assertThat(image.root()).hasFileName("image-0");
        }
        assertThat(markers == added.size() || markers >= QUORUM).as("%s", added).isTrue();
    }

    private void openAndRecover(Image image) {
        Path twin = image.root().resolve("twin");
        copyClouds(image.root(), twin);
        try (TestStore recovered = storeAt(twin)) {
            recovered.recover(released.resolve(KEY_FILE), false);
            assertWholeAndWritable(recovered.start());
        }

        Path place =
                io(() -> Files.createDirectories(image.root().resolve(STATE).resolve("catalog")));
        try (var catalog = new RocksCatalog(place)) {
            catalog.apply(image.rows());
        }
        io(() -> Files.copy(released.resolve(KEY_FILE), image.root().resolve(KEY_FILE)));
        try (TestStore restarted = storeAt(image.root())) {
            assertWholeAndWritable(restarted.start());
            assertThat(restarted.store.buckets().setting("moved", "tags"))
                    .as("the change that the fixture has only in its outbox")
                    .contains("not yet");
        }
    }

    private void assertWholeAndWritable(TestStore test) {
        assertThat(contentsOf(test.store)).as("%s", test.root).isEqualTo(contents);
        test.put("moved", "new", random(1, 5000));
        assertThat(test.get("moved", "new")).isEqualTo(random(1, 5000));
    }

    private static Map<String, String> contentsOf(Store store) {
        Map<String, String> all = new TreeMap<>();
        store.admin().users().list("", 1000).forEach(user -> all.put(user.name(), user.tenant() + user.attributes()));
        all.put("tenants", store.admin().tenants().list("", 1000).toString());
        all.put("tokens", store.admin().tokens().list("", 1000).toString());
        for (Bucket bucket : store.buckets().list("", "", 1000)) {
            String name = bucket.name();
            all.put(
                    name + "/",
                    bucket + " " + store.buckets().lifecycle(name)
                            + store.buckets().setting(name, "access"));
            for (Upload upload : store.uploads().list(name, ALL, "").entries()) {
                all.put(upload.id(), upload + " " + store.uploads().parts(name, upload.key(), upload.id(), 0, 1000));
            }
            for (var listed : store.objects().listVersions(name, ALL, null).entries()) {
                ObjectInfo info = listed.object();
                all.put(name + "/" + info.key() + " " + info.version(), listed + " " + hashOf(store, name, info));
            }
        }
        return all;
    }

    private static String hashOf(Store store, String bucket, ObjectInfo info) {
        if (info.marker()) {
            return "";
        }
        try (OpenObject object = store.objects().open(bucket, info.key(), info.version())) {
            return Hashing.sha256()
                    .hashBytes(TestStore.read(object, 0, info.size()))
                    .toString();
        }
    }

    /// As the fixture's own configuration has it.
    private static TestStore storeAt(Path root) {
        var test = new TestStore(root, 3, 4);
        test.state = STATE;
        test.keyFile = KEY_FILE;
        test.schedule = new Schedule(Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ZERO, 0, null);
        test.pools = List.of(
                pool("default", "dabc", 3, "keyed-caont-rs", PoolConfig.DEFAULT_CHUNKER, 16384, DedupScope.TWO_STAGE),
                pool("apart", "adb", 2, "reed-enhanced", "fixed", 256, DedupScope.TENANT),
                pool("global", "bcda", 3, "keyed-caont-rs", "rabin", 512, DedupScope.GLOBAL));
        return test;
    }

    private static PoolConfig pool(
            String name, String clouds, int k, String scheme, String chunker, int chunkSize, DedupScope scope) {
        List<String> names = clouds.chars().mapToObj(Character::toString).toList();
        return new PoolConfig(
                name, names, k, scheme, null, chunker, chunkSize, scope, PoolConfig.EMBEDDED_KEY_SOURCE, null);
    }

    private Path unpack(String name) throws IOException {
        try (var zip = new ZipFile(FIXTURE.toFile())) {
            for (ZipEntry entry : zip.stream()
                    .filter(each -> each.getName().startsWith("features/"))
                    .toList()) {
                Path file = folder.resolve(name).resolve(entry.getName().substring("features/".length()));
                Files.createDirectories(file.getParent());
                Files.copy(zip.getInputStream(entry), file);
            }
        }
        return folder.resolve(name);
    }

    /// Each blob's path and hash.
    private static Map<String, String> blobsOf(Path root) {
        Map<String, String> blobs = new TreeMap<>();
        for (Path file : filesOf(root)) {
            blobs.put(
                    root.relativize(file).toString(),
                    Hashing.sha256()
                            .hashBytes(io(() -> Files.readAllBytes(file)))
                            .toString());
        }
        return blobs;
    }

    private static void copyClouds(Path from, Path to) {
        for (Path file : filesOf(from)) {
            Path copy = to.resolve(from.relativize(file));
            io(() -> Files.copy(file, Files.createDirectories(copy.getParent()).resolve(copy.getFileName())));
        }
    }

    private static List<Path> filesOf(Path root) {
        return io(() -> {
            try (Stream<Path> files = Files.walk(root.resolve("clouds"))) {
                return files.filter(Files::isRegularFile).toList();
            }
        });
    }
}
