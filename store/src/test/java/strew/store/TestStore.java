package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import strew.cloud.directory.DirectoryCloud;
import strew.keyservice.formula.Formula;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.config.CloudConfig;
import strew.store.config.DatabaseConfig;
import strew.store.config.DedupScope;
import strew.store.config.KeySourceConfig;
import strew.store.config.Lineage;
import strew.store.config.PoolConfig;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.config.Tuning;
import strew.store.engine.Store;
import strew.store.engine.Stores;
import strew.store.runtime.Host;
import strew.store.runtime.SystemHost;

/// A real store on directory clouds, with the few calls that most tests need.
public final class TestStore implements AutoCloseable {
    public static final String BUCKET = "bucket";
    public static final Description PLAIN = new Description("etag", new TreeMap<>());
    public static final Tuning TUNING = Tuning.defaults()
            .withMemoryBudget(64 << 20)
            .withRecipeCacheBytes(8 << 20)
            .withPackBytes(256 << 10)
            .withWriteDeadline(Duration.ofSeconds(5))
            .withLease(Duration.ofMillis(300));

    public final Path root;
    public List<String> cloudNames;
    public List<PoolConfig> pools;
    public Tuning tuning = TUNING;
    public Schedule schedule = new Schedule(Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ofDays(7), 0, null);
    public List<KeySourceConfig> keySources = List.of();
    public boolean escrow;
    public Lineage lineage = Lineage.FIRST;
    public String state = "state";
    public String keyFile = "recovery.key";
    public DatabaseConfig database;
    public UnaryOperator<CloudConfig> eachCloud = cloud -> cloud;
    public Store store;

    public TestStore(Path root, int k, int n) {
        this.root = root;
        this.cloudNames =
                IntStream.range(0, n).mapToObj(i -> Character.toString('a' + i)).toList();
        this.pools = List.of(pool("default", k, cloudNames, DedupScope.TWO_STAGE));
        cloudNames.forEach(this::createCloud);
    }

    public static PoolConfig pool(String name, int k, List<String> clouds, DedupScope scope) {
        return new PoolConfig(
                name, clouds, k, PoolConfig.DEFAULT_SCHEME, 4096, scope, PoolConfig.EMBEDDED_KEY_SOURCE, null);
    }

    public static byte[] random(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    public static void assertFails(StoreException.Reason reason, String saying, Runnable call) {
        assertThatThrownBy(call::run).isInstanceOfSatisfying(StoreException.class, failure -> {
            assertThat(failure.getMessage()).contains(saying);
            assertThat(failure.reason()).isEqualTo(reason);
        });
    }

    public StoreConfig config() {
        List<CloudConfig> clouds = cloudNames.stream()
                .map(name -> eachCloud.apply(cloudAt(name, cloud(name))).in(lineage))
                .toList();

        return new StoreConfig(
                root.resolve(state),
                root.resolve(keyFile),
                clouds,
                pools,
                keySources,
                tuning,
                escrow,
                schedule,
                database);
    }

    public static CloudConfig cloudAt(String name, Path place) {
        return new CloudConfig(name, new DirectoryCloud(place), true, 0, Duration.ZERO, true);
    }

    /// Opens the store, closing it first if it is open.
    public TestStore start() {
        close();
        store = Stores.open(config());
        return this;
    }

    public RecoveryReport recover(Path key, boolean readOnly) {
        return Stores.recover(config(), key, readOnly, null, null, Progress.NONE);
    }

    /// Loses the gateway's disk, and gives the user's copy of the key.
    public Path loseGateway() {
        close();
        TestStore.remove(root.resolve("state"));
        return TestStore.io(() -> Files.move(
                root.resolve("recovery.key"), root.resolve("kept.key"), StandardCopyOption.REPLACE_EXISTING));
    }

    public TestStore withBucket() {
        store.buckets().create(BUCKET, "owner", "tenant");
        return this;
    }

    public void addUser(String name, String... attributes) {
        store.admin()
                .users()
                .add(name, null, name, Set.of(attributes), new Users.KeyPair("key-" + name, "secret-of-" + name));
    }

    /// Sets who may read, and gives who no longer may.
    public List<String> allow(String bucket, String formula) {
        return store.admin().buckets().setPolicy(bucket, new Policy(Formula.parse(formula), null));
    }

    public ObjectInfo put(String key, byte[] bytes) {
        return put(BUCKET, key, bytes);
    }

    public ObjectInfo put(String bucket, String key, byte[] bytes) {
        try (Draft draft = draft(bucket, bytes)) {
            return store.objects().put(draft, key, PLAIN, Precondition.NONE);
        }
    }

    /// The parts go last first.
    public void putInParts(String key, byte[] bytes, int partBytes) {
        Uploads uploads = store.uploads();
        String id = uploads.create(BUCKET, key, new TreeMap<>()).id();
        List<Integer> numbers = IntStream.rangeClosed(1, Math.ceilDiv(bytes.length, partBytes))
                .boxed()
                .toList();
        for (int number : numbers.reversed()) {
            int from = (number - 1) * partBytes;
            try (Draft part =
                    draft(BUCKET, Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + partBytes)))) {
                uploads.putPart(part, key, id, number, PLAIN);
            }
        }
        uploads.complete(BUCKET, key, id, "tenant", (_, _) -> new Uploads.Assembly(numbers, PLAIN), Precondition.NONE);
    }

    public Draft draft(String bucket, byte[] bytes) {
        return io(() -> store.objects().write(bucket, tenantOf(bucket), new ByteArrayInputStream(bytes), bytes.length));
    }

    private String tenantOf(String bucket) {
        return store.admin().buckets().get(bucket).tenant();
    }

    public byte[] get(String key) {
        return get(BUCKET, key);
    }

    public byte[] get(String bucket, String key) {
        try (OpenObject object = store.objects().open(bucket, key)) {
            return read(object, 0, object.info().size());
        }
    }

    public static byte[] read(OpenObject object, long offset, long length) {
        return io(() -> {
            try (InputStream in = object.read(offset, length)) {
                return in.readAllBytes();
            }
        });
    }

    public void delete(String key) {
        store.objects().delete(BUCKET, key, Precondition.NONE);
    }

    public Maintenance.CollectReport collect() {
        return store.maintenance().collect(new Maintenance.CollectOptions(Duration.ZERO, false), Progress.NONE);
    }

    public Maintenance.ScrubReport scrub(double deepFraction, boolean repair) {
        return store.maintenance().scrub(new Maintenance.ScrubOptions(deepFraction, repair), _ -> {}, Progress.NONE);
    }

    /// Waits for background work, which may delete a file from under the condition.
    public static void eventually(BooleanSupplier condition) {
        Host host = new SystemHost();
        for (long began = host.nanoTime();
                !host.passed(began, Duration.ofSeconds(60));
                host.sleep(Duration.ofMillis(20))) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (UncheckedIOException _) {
                // Look again.
            }
        }
        throw new AssertionError("it never came about");
    }

    public Path cloud(String name) {
        return root.resolve("clouds").resolve(name);
    }

    public void createCloud(String name) {
        io(() -> Files.createDirectories(cloud(name)));
    }

    /// Takes a cloud away, or brings it back.
    public void toggle(String name) {
        Path away = root.resolve("away-" + name);
        io(() -> Files.exists(away) ? Files.move(away, cloud(name)) : Files.move(cloud(name), away));
    }

    public List<Path> files(String cloud, String prefix) {
        Path folder = cloud(cloud).resolve(prefix);
        return !Files.exists(folder)
                ? List.of()
                : io(() -> {
                    try (Stream<Path> all = Files.find(folder, 9, (_, attributes) -> attributes.isRegularFile())) {
                        return all.filter(file ->
                                        !folder.relativize(file).toString().matches("(.*/)?\\..*"))
                                .sorted()
                                .toList();
                    }
                });
    }

    /// The blobs that this gateway keeps until their clouds take them.
    public List<Path> spooled() {
        Path spool = root.resolve(state).resolve("spool");
        return !Files.exists(spool)
                ? List.of()
                : io(() -> {
                    try (Stream<Path> all = Files.list(spool)) {
                        return all.sorted().toList();
                    }
                });
    }

    public long packBytes() {
        return cloudNames.stream()
                .flatMap(name -> files(name, "packs").stream())
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    public void fillWithNoise(String cloud, String prefix) {
        for (Path file : files(cloud, prefix)) {
            io(() -> Files.write(file, random(file.hashCode(), (int) Files.size(file))));
        }
    }

    public static void remove(Path tree) {
        io(() -> {
            MoreFiles.deleteRecursively(tree, RecursiveDeleteOption.ALLOW_INSECURE);
            return tree;
        });
    }

    /// Work with files.
    public interface Io<T> {
        T run() throws IOException;
    }

    public static <T> T io(Io<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (store != null) {
            store.close();
            store = null;
        }
    }
}
