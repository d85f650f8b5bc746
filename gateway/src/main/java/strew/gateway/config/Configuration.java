package strew.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudException;
import strew.cloud.CloudSpec;
import strew.cloud.Expiry;
import strew.cloud.StorageClass;
import strew.cloud.setup.Clouds;
import strew.gateway.s3.protocol.Ceilings;
import strew.keyservice.enclave.Expectation;
import strew.store.config.CloudConfig;
import strew.store.config.DatabaseConfig;
import strew.store.config.DedupScope;
import strew.store.config.KeySourceConfig;
import strew.store.config.Lineage;
import strew.store.config.PoolConfig;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.config.Tariff;
import strew.store.config.Tuning;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// A configuration file, checked for form. The store checks what the pools mean when it opens.
public final class Configuration {
    /// Every cloud is compared with every other.
    private static final int MOST_CLOUDS = 256;

    static final String LINEAGE = "lineage";
    static final Map<String, DedupScope> DEDUP_SCOPES =
            Map.of("two-stage", DedupScope.TWO_STAGE, "global", DedupScope.GLOBAL, "tenant", DedupScope.TENANT);

    private final Path file;
    private final String text;
    private final TomlTable root;
    private final List<CloudSettings> clouds;
    private final List<PoolConfig> pools;
    private final boolean escrow;
    private final Lineage lineage;
    private final Tuning tuning;
    private final Schedule schedule;
    private final AlertSettings alerts;
    private final Ceilings ceilings;
    private final @Nullable Expectation proofs;
    private final @Nullable DatabaseConfig database;
    private final Map<String, String> environment;
    private final Prices prices;

    /// @param file where relative paths start, and what errors name
    Configuration(Path file, String text, Map<String, String> environment) {
        this(file, text, environment, Prices.builtIn(false));
    }

    private Configuration(Path file, String text, Map<String, String> environment, Prices prices) {
        this.prices = prices;
        this.file = file;
        this.text = text;
        this.environment = environment;
        ObjectNode tree = Toml.parse(file, text);
        if (tree.has(Export.TABLE)) {
            throw new ConfigException(
                    file + " is an export, not a configuration: give it to \"strew recover --from\".");
        }
        root = new TomlTable(file, environment, tree);
        root.allow(
                "escrow",
                LINEAGE,
                "cloud",
                "pool",
                KeySourceSettings.TABLE,
                "tuning",
                "schedule",
                "alerts",
                S3Settings.TABLE,
                ProofSettings.TABLE,
                CatalogSettings.TABLE);
        clouds = clouds(root);
        pools = root.tables("pool").stream().map(Configuration::pool).toList();
        var _ = keySources(Path.of("")); // Only checked, since their files depend on the data directory.
        escrow = root.flag("escrow").orElse(false);
        lineage = lineage(root);
        tuning = TuningSettings.tuning(root.table("tuning"));
        schedule = TuningSettings.schedule(root.table("schedule"));
        alerts = AlertSettings.read(root.table("alerts"));
        ceilings = S3Settings.read(root.table(S3Settings.TABLE));
        proofs = ProofSettings.read(root.table(ProofSettings.TABLE));
        database = CatalogSettings.read(root.table(CatalogSettings.TABLE));
    }

    /// Reads and checks a file.
    ///
    /// @param environment the values for `${VARIABLE}`
    /// @throws ConfigException if the file is wrong
    public static Configuration read(Path file, Map<String, String> environment) throws IOException {
        return new Configuration(file, Toml.read(file), environment);
    }

    /// Reads only one cloud of a file, so that the variables which the rest uses need not be set.
    public static Configuration readCloud(Path file, Map<String, String> environment, String name) throws IOException {
        ObjectNode tree = Toml.parse(file, Toml.read(file));
        List<JsonNode> clouds = tree.path("cloud").valueStream().toList();
        List<JsonNode> named = clouds.stream()
                .filter(cloud -> cloud.path("name").asString("").equals(name))
                .toList();
        if (named.isEmpty() || tree.has(Export.TABLE)) {
            return read(file, environment); // Its name may come from a variable.
        }
        ObjectNode part = tree.objectNode();
        part.putArray("cloud").addAll(named);
        part.putArray("pool")
                .addObject()
                .put("name", "default")
                .put("k", 1)
                .putArray("clouds")
                .add(name);
        return new Configuration(file, Toml.write(part), environment);
    }

    /// Reads only the clouds and the pools' places, so that the variables which the rest uses need not be set.
    public static Configuration readClouds(Path file, Map<String, String> environment) throws IOException {
        ObjectNode tree = Toml.parse(file, Toml.read(file)).retain(Export.TABLE, LINEAGE, "cloud", "pool");
        tree.path("pool")
                .valueStream()
                .filter(JsonNode::isObject)
                .forEach(pool -> ((ObjectNode) pool).retain("name", "clouds", "k"));
        return new Configuration(file, Toml.write(tree), environment);
    }

    /// Reads only the `[catalog]` table, if there is one.
    public static @Nullable DatabaseConfig readDatabase(Path file, Map<String, String> environment) throws IOException {
        var root = new TomlTable(file, environment, Toml.parse(file, Toml.read(file)));
        return CatalogSettings.read(root.table(CatalogSettings.TABLE));
    }

    /// The same, with these prices for reads and upkeep to go by.
    ///
    /// @throws ConfigException if they lack one of its clouds
    public Configuration priced(Prices others) {
        var priced = new Configuration(file, text, environment, others);
        var _ = priced.tariffs();
        return priced;
    }

    /// By the cloud's name.
    public Map<String, Tariff> tariffs() {
        return Maps.toMap(cloudNames(), name -> cloud(name).tariff(prices));
    }

    Prices prices() {
        return prices;
    }

    /// The text that a new data directory starts with.
    public static String firstRunText() throws IOException {
        return Resources.toString(Resources.getResource(Configuration.class, "first-run.toml"), UTF_8);
    }

    /// Opens the clouds, which the store then owns.
    public StoreConfig storeConfig(Path stateDirectory, Path recoveryKeyFile) {
        List<CloudConfig> opened = new ArrayList<>();
        try {
            clouds.forEach(cloud -> opened.add(openCloud(cloud.name())));
        } catch (RuntimeException e) {
            opened.forEach(cloud -> cloud.cloud().close());
            throw e;
        }
        return new StoreConfig(
                stateDirectory,
                recoveryKeyFile,
                opened,
                pools,
                keySources(recoveryKeyFile.resolveSibling("")),
                tuning,
                escrow,
                schedule,
                database);
    }

    /// The files in which the gateway's own enclaves keep the host's half of their secret, by key source.
    Map<String, Path> hostHalves(Path keyFolder) {
        Map<String, Path> files = new TreeMap<>();
        for (KeySourceConfig source : keySources(keyFolder)) {
            if (source instanceof KeySourceConfig.LocalEnclave local && !local.imported()) {
                files.put(local.name(), local.hostHalf());
            }
        }
        return files;
    }

    private List<KeySourceConfig> keySources(Path keyFolder) {
        return root.tablesIfAny(KeySourceSettings.TABLE).stream()
                .map(table -> KeySourceSettings.read(table, keyFolder))
                .toList();
    }

    /// Opens one cloud, which the caller then owns. It makes no request.
    ///
    /// @throws ConfigException if there is no such cloud, or a file that it names is unusable
    public CloudConfig openCloud(String name) {
        try {
            return cloud(name).open(prices).in(lineage);
        } catch (CloudException e) {
            throw new ConfigException("%s: in [[cloud]] \"%s\", %s.".formatted(file, name, e.getMessage()));
        }
    }

    /// Where a cloud is.
    ///
    /// @throws ConfigException if there is no such cloud
    public CloudSpec spec(String name) {
        return cloud(name).spec();
    }

    /// The class of a cloud's data, or null for its bucket's default.
    public @Nullable StorageClass dataClass(String name) {
        return cloud(name).dataClass();
    }

    /// Whether a cloud has `lock`.
    ///
    /// @throws ConfigException if there is no such cloud
    public boolean hasLock(String name) {
        return cloud(name).lock() != null;
    }

    public List<String> cloudNames() {
        return Lists.transform(clouds, CloudSettings::name);
    }

    /// The sum of the clouds' `max_requests`.
    public int maxRequests() {
        return clouds.stream().mapToInt(cloud -> cloud.limits().maxRequests()).sum();
    }

    public Schedule schedule() {
        return schedule;
    }

    public AlertSettings alerts() {
        return alerts;
    }

    public Ceilings ceilings() {
        return ceilings;
    }

    /// What a client's enclave must be for its proofs of ownership to count, or null if none do.
    public @Nullable Expectation proofs() {
        return proofs;
    }

    /// Null for the embedded catalog.
    public @Nullable DatabaseConfig database() {
        return database;
    }

    /// The same, with the embedded catalog.
    public Configuration embedded() {
        return database == null
                ? this
                : new Configuration(file, Toml.write(root.copy().without(CatalogSettings.TABLE)), environment);
    }

    public Lineage lineage() {
        return lineage;
    }

    static Lineage lineage(TomlTable root) {
        return root.value(LINEAGE, "the 16 hex digits that the rescue wrote", Lineage::parse)
                .orElse(Lineage.FIRST);
    }

    public boolean escrow() {
        return escrow;
    }

    /// The folders of the directory clouds, as absolute paths.
    public List<Path> cloudFolders() {
        List<Path> folders = new ArrayList<>();
        for (CloudSettings cloud : clouds) {
            if (cloud.spec() instanceof CloudSpec.Directory directory) {
                folders.add(directory.path());
            }
        }
        return folders;
    }

    /// The clouds whose SDK finds credentials on this machine.
    public List<String> cloudsWithoutCredentials() {
        return clouds.stream()
                .filter(CloudSettings::usesMachineCredentials)
                .map(CloudSettings::name)
                .toList();
    }

    /// When the kit credentials expire, for each cloud where they do.
    public Map<String, Expiry> kitExpiries() {
        Map<String, Expiry> ends = new TreeMap<>();
        for (CloudSettings cloud : clouds) {
            Optional.ofNullable(cloud.kit()).flatMap(Expiry::of).ifPresent(end -> ends.put(cloud.name(), end));
        }
        return ends;
    }

    /// The enrolment files that the key sources name, and that are not there.
    public List<Path> missingEnrolments() {
        return root.tablesIfAny(KeySourceSettings.TABLE).stream()
                .flatMap(source -> source.path(KeySourceSettings.ENROLMENT).stream())
                .filter(Files::notExists)
                .toList();
    }

    /// A sentence for each group of clouds that one failure would take together.
    public List<String> sharedFailureDomains() {
        return SharedFailureDomains.among(clouds);
    }

    /// Text that means the same when it is saved as `target`. Keeps variables, and comments unless a path must change.
    public String textAt(Path target) {
        if (target.toAbsolutePath()
                .resolveSibling("")
                .equals(file.toAbsolutePath().resolveSibling(""))) {
            return text;
        }
        ObjectNode tree = root.copy();
        tree.putArray("cloud")
                .addAll(Lists.transform(root.tables("cloud"), cloud -> cloud.anchored(CloudSettings.PATH_KEYS)));
        if (tree.has(KeySourceSettings.TABLE)) {
            tree.putArray(KeySourceSettings.TABLE)
                    .addAll(Lists.transform(
                            root.tablesIfAny(KeySourceSettings.TABLE),
                            source -> source.anchored(List.of(KeySourceSettings.ENROLMENT))));
        }
        return tree.equals(root.copy()) ? text : Toml.write(tree);
    }

    Configuration withText(String other) {
        return new Configuration(file, other, environment);
    }

    TomlTable root() {
        return root;
    }

    private CloudSettings cloud(String name) {
        return clouds.stream()
                .filter(cloud -> cloud.name().equals(name))
                .findAny()
                .orElseThrow(() -> new ConfigException("%s has no cloud named \"%s\"; its clouds are %s."
                        .formatted(file, name, String.join(", ", cloudNames()))));
    }

    static List<CloudSettings> clouds(TomlTable root) {
        List<TomlTable> tables = root.tables("cloud");
        if (tables.size() > MOST_CLOUDS) {
            throw root.invalid("there may be %d clouds at most".formatted(MOST_CLOUDS));
        }
        List<CloudSettings> clouds = new ArrayList<>();
        for (TomlTable table : tables) {
            CloudSettings cloud = CloudSettings.read(table);
            for (CloudSettings earlier : clouds) {
                if (earlier.name().equals(cloud.name())) {
                    throw table.invalid("name", "is the name of an earlier cloud; give each its own");
                }
                if (Clouds.overlap(earlier.spec(), cloud.spec())) {
                    throw table.invalid(
                            cloud.spec() instanceof CloudSpec.Directory ? "path" : "prefix",
                            "overlaps that of cloud \"%s\"; give each its own".formatted(earlier.name()));
                }
            }
            clouds.add(cloud);
        }
        return clouds;
    }

    static PoolConfig pool(TomlTable table) {
        table.allow(
                "name",
                "clouds",
                "k",
                "scheme",
                "z",
                "chunker",
                "chunk_size",
                "block_size",
                "gzip",
                "dedup",
                "key_source",
                "write_quorum");
        String chunker = table.choice("chunker", Maps.toMap(PoolConfig.CHUNKERS, name -> name))
                .orElse(PoolConfig.DEFAULT_CHUNKER);
        return new PoolConfig(
                table.required("name", table::name),
                table.required("clouds", table::texts),
                table.required("k", table::integer),
                table.text("scheme").orElse(PoolConfig.DEFAULT_SCHEME),
                table.integer("z").orElse(null),
                chunker,
                table.size("chunk_size", 256, 1 << 20)
                        .map(Math::toIntExact)
                        .orElse(PoolConfig.defaultChunkSize(chunker)),
                table.choice("dedup", DEDUP_SCOPES).orElse(DedupScope.TWO_STAGE),
                table.text("key_source").orElse(PoolConfig.EMBEDDED_KEY_SOURCE),
                table.integer("write_quorum").orElse(null),
                table.unless(
                                "block_size",
                                TomlTable.OFF,
                                0L,
                                key -> table.size(key, PoolConfig.LEAST_BLOCK_SIZE, PoolConfig.MOST_BLOCK_SIZE))
                        .map(Math::toIntExact)
                        .orElse(PoolConfig.DEFAULT_BLOCK_SIZE),
                table.flag("gzip").orElse(true));
    }
}
