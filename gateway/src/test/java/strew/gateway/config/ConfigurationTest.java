package strew.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.config.DatabaseConfig;
import strew.store.config.DedupScope;
import strew.store.config.PoolConfig;
import strew.store.config.Schedule;
import strew.store.config.StoreConfig;
import strew.store.config.Tuning;

class ConfigurationTest {
    private static final String SECRET = "8675309hush";
    private static final Map<String, String> ENVIRONMENT =
            Map.of("HOME", "/home/me", "DISK", "/mnt/$1\\x", "K", "1", "EMPTY", "", "SECRET", SECRET);
    private static final String SMALL = """
            [[cloud]]
            name = "a"
            type = "directory"
            path = "clouds/a"

            [[pool]]
            name = "p"
            clouds = ["a"]
            k = 1
            """;

    private static final String CATALOG =
            "[catalog]\ntype = 'postgresql'\nurl = 'jdbc:postgresql://db/strew?user=me'\n";

    @TempDir
    private Path folder;

    @Test
    void theFirstRunHasFourDirectoriesAndNeedsThree() throws IOException {
        Configuration configuration = read(Configuration.firstRunText());
        assertThat(configuration.cloudFolders())
                .isEqualTo(Stream.of("a", "b", "c", "d")
                        .map(folder.resolve("clouds")::resolve)
                        .toList());
        PoolConfig pool = store(configuration).pools().getFirst();
        assertThat(pool.clouds()).containsExactly("a", "b", "c", "d");
        assertThat(pool.k()).isEqualTo(3);
        assertThat(pool.scheme()).isEqualTo("keyed-caont-rs");
        assertThat(store(configuration).tuning()).isEqualTo(Tuning.defaults());
        assertThat(store(configuration).schedule()).isEqualTo(Schedule.DEFAULT);
    }

    @Test
    void aSchemeAndAChunkerBringTheirOwnDefaults() throws IOException {
        PoolConfig pool = store(read(SMALL + "scheme = \"secure-raid\"\nchunker = \"rabin\""))
                .pools()
                .getFirst();
        assertThat(pool.z()).isOne();
        assertThat(pool.chunkSize()).isEqualTo(8192);
    }

    @Test
    void everyKeyReachesTheStore() throws IOException {
        StoreConfig store = store(read("escrow = true\n" + SMALL.replace("k = 1", "k = \"${K}\"") + """
                scheme = "ramp"
                z = 2
                chunker = "fixed"
                chunk_size = "64 KiB"
                dedup = "tenant"
                key_source = "vault"
                write_quorum = 7
                [tuning]
                memory_budget = "40MB"
                recipe_cache = "1.5GiB"
                pack_size = 1_048_576
                write_deadline = "2m"
                lease = "500ms"
                checkpoint_size = "2MiB"
                greedy_reads = true
                [schedule]
                scrub_every = "30d"
                gc_every = "Off"
                grace = "0s"
                upload_expiry = "12h"
                monthly_download = "2 GB"
                window = "22:30 \u2013 5:00"
                """));
        assertThat(store.pools())
                .containsExactly(
                        new PoolConfig("p", List.of("a"), 1, "ramp", 2, "fixed", 65536, DedupScope.TENANT, "vault", 7));
        assertThat(store.tuning().memoryBudget()).isEqualTo(40_000_000);
        assertThat(store.tuning().recipeCacheBytes()).isEqualTo(3L << 29);
        assertThat(store.tuning().packBytes()).isEqualTo(1 << 20);
        assertThat(store.tuning().writeDeadline()).isEqualTo(Duration.ofMinutes(2));
        assertThat(store.tuning().lease()).isEqualTo(Duration.ofMillis(500));
        assertThat(store.tuning().checkpointBytes()).isEqualTo(2 << 20);
        assertThat(store.tuning().greedyReads()).isTrue();
        assertThat(store.escrow()).isTrue();
        var window = new Schedule.Window(LocalTime.of(22, 30), LocalTime.of(5, 0), ZoneId.systemDefault());
        assertThat(store.schedule())
                .isEqualTo(new Schedule(
                        Duration.ofDays(30),
                        Duration.ZERO,
                        Duration.ZERO,
                        Duration.ofHours(12),
                        2_000_000_000,
                        window));
    }

    @ParameterizedTest
    @CsvSource({"~/shares,/home/me/shares", "${DISK}/a,/mnt/$1\\x/a", "/$${DISK}/$5,/${DISK}/$5", "/x/../y/,/y"})
    void pathsAreExpanded(String written, String meant) throws IOException {
        assertThat(read(SMALL.replace("clouds/a", written)).cloudFolders()).containsExactly(Path.of(meant));
    }

    @Test
    void theCatalogIsEmbeddedUnlessADatabaseIsNamed() throws IOException {
        assertThat(store(read(SMALL)).database()).isNull();
        assertThat(store(read(SMALL + "[catalog]\ntype = 'rocksdb'")).database())
                .isNull();
        assertThat(store(read(SMALL + CATALOG + "password = '${SECRET}'\nconnections = 19"))
                        .database())
                .isEqualTo(new DatabaseConfig("jdbc:postgresql://db/strew?user=me", SECRET, 19));
    }

    @Test
    void aPartOfTheFileNeedsOnlyItsOwnVariables() throws IOException {
        Path file = Files.writeString(
                folder.resolve("strew.toml"),
                SMALL + CATALOG + "password = '${SECRET}'\n[alerts]\nwebhook = '${HOOK}'\n");

        assertThat(Configuration.readClouds(file, Map.of()).cloudNames()).containsExactly("a");
        assertThat(Configuration.readDatabase(file, ENVIRONMENT).password()).isEqualTo(SECRET);
        assertThatThrownBy(() -> Configuration.read(file, ENVIRONMENT)).hasMessageContaining("HOOK");
    }

    @Test
    void aFileFromWindowsMeansTheSame() throws IOException {
        Configuration windows = read("\uFEFF" + SMALL.strip().replace("\n", " \t\r\n"));
        assertThat(windows.cloudFolders()).containsExactly(folder.resolve("clouds/a"));
        assertThat(store(windows).pools()).isEqualTo(store(read(SMALL)).pools());
    }

    @Test
    void anotherEncodingIsNamed() throws IOException {
        Path file = Files.writeString(folder.resolve("strew.toml"), SMALL, UTF_16);
        assertThatThrownBy(() -> Configuration.read(file, ENVIRONMENT)).hasMessageContaining("not in UTF-8");
    }

    static Stream<Arguments> mistakes() {
        String second = "[[cloud]]\ntype = 'directory'\n";
        return Stream.of(
                arguments("", "has no [[cloud]]"),
                arguments("#".repeat(1 << 21), "over 1 MiB"),
                arguments(SMALL.replace("path", "pth"), "key \"pth\" in [[cloud]] \"a\"; did you mean \"path\"?"),
                arguments(SMALL.replace("type", "Type"), "key \"Type\" in [[cloud]] \"a\"; did you mean \"type\"?"),
                arguments(SMALL.replace("[[pool]]", "[[pools]]"), "did you mean \"pool\"?"),
                arguments(SMALL + "colour = 1", "the keys there are name, clouds, k,"),
                arguments(SMALL.replace("[[pool]]", "[pool]"), "[[pool]], with double brackets"),
                arguments(SMALL + "[[tuning]]", "[tuning], with single brackets"),
                arguments(SMALL.replace("k = 1", ""), "\"k\" in [[pool]] \"p\" is missing"),
                arguments(SMALL.replace("k = 1", "k = 1.5"), "must be a whole number"),
                arguments(SMALL.replace("k = 1", "k = 4294967297"), "must be a whole number"),
                arguments(SMALL.replace("[\"a\"]", "\"a\""), "must be a list"),
                arguments(SMALL.replace("\"p\"", "[1]"), "\"name\" in [[pool]] number 1 must be"),
                arguments(SMALL.replace("directory", "ftp"), "\"type\" in [[cloud]] \"a\" must be \""),
                arguments(SMALL.replace("clouds/a", ""), "is empty"),
                arguments(SMALL.replace("clouds/a", "${NOPE}/a"), "variable NOPE, which is not set"),
                arguments(SMALL.replace("clouds/a", "${EMPTY}/a"), "variable EMPTY, which is not set"),
                arguments(SMALL.replace("clouds/a", "${DISK/a"), "starts no ${VARIABLE}"),
                arguments(SMALL.replace("clouds/a", "C:\\data"), "line 4"),
                arguments(SMALL.replace("\"p\"", "\u201Cp\u201D"), "straight quotes"),
                arguments(SMALL + "[proofs]\nmode = 'plain'", "add accept_proofs_that_prove_nothing = true"),
                arguments(
                        SMALL + "[proofs]\nmode = 'simulation'\naccept_proofs_that_prove_nothing = false",
                        "can forge a proof"),
                arguments(
                        SMALL + "[proofs]\naccept_proofs_that_prove_nothing = true", "\"mode\" in [proofs] is missing"),
                arguments(
                        SMALL
                                + "[proofs]\nmode = 'sgx'\nsigner = '%s'\naccept_tcb_status = ['Revoked']"
                                        .formatted("0".repeat(64)),
                        "may name only UpToDate, OutOfDate,"),
                arguments(SMALL + "[proofs]\nmode = 'plain'\naccept_tcb_status = ['OutOfDate']", "goes with mode"),
                arguments(SMALL + "[proofs]\nmode = 'sgx'", "a measurement or a signer"),
                arguments(SMALL + "[catalog]\nurl = 'jdbc:postgresql://db/strew'", "\"type\" in [catalog] is missing"),
                arguments(SMALL + "[catalog]\ntype = 'postgresql'", "\"url\" in [catalog] is missing"),
                arguments(SMALL + "[catalog]\ntype = 'rocksdb'\nurl = 'jdbc:postgresql://db/strew'", "key \"url\""),
                arguments(SMALL + CATALOG.replace("jdbc:", ""), "written like \"jdbc:postgresql://HOST"),
                arguments(SMALL + CATALOG.replace("//", "//me:hush@"), "no password before the host"),
                arguments(SMALL + CATALOG.replace("=me", "=me;password=hush"), "& between"),
                arguments(SMALL + CATALOG + "connections = 2", "from 12"),
                arguments(SMALL + "k = 2", "duplicate key"),
                arguments(SMALL + "block_size = '2MiB'", "from 16 KiB to 1 MiB"),
                arguments(SMALL + "block_size = 'none'", "off"),
                arguments(SMALL + "chunk_size = '16K'", "must be a size from 256 B to 1 MiB"),
                arguments(SMALL + "[tuning]\nwrite_deadline = 20", "with its unit"),
                arguments(SMALL + "[tuning]\nmemory_budget = '1TiB'", "raise -Xmx"),
                arguments(SMALL + "[tuning]\nlease = '0s'", "must be from \"100ms\""),
                arguments("```toml\n" + SMALL + "```", "remove the ``` lines"),
                arguments(SMALL + "escrow = true", "top of the file"),
                arguments(SMALL + "[schedule]\ngc_every = '0s'", "above zero, or \"off\""),
                arguments(SMALL + "[schedule]\nmonthly_download = 'off'", "\"unlimited\""),
                arguments(SMALL + "[schedule]\nwindow = '1-5'", "two times of day"),
                arguments(SMALL + "[schedule]\nwindow = '01:00-24:30'", "two times of day"),
                arguments(SMALL + second + "name = 'a'\npath = 'b'", "name of an earlier cloud"),
                arguments(SMALL + second + "name = 'b'\npath = 'clouds/a/b'", "overlaps that of cloud \"a\""));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void aMistakeIsNamed(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("strew.toml", message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s", "\"%s", "'%s' x", "\"%s\"", "0x%s", "1e%s", "[%s]", "\"${%s\"", "\"${SECRET}\""})
    void noValueIsRepeatedInAnError(String form) {
        assertThatThrownBy(() -> read(SMALL + "dedup = " + form.replace("%s", SECRET)))
                .isInstanceOf(ConfigException.class)
                .message()
                .doesNotContain("8675309", "hush");
    }

    private Configuration read(String text) throws IOException {
        return Configuration.read(Files.writeString(folder.resolve("strew.toml"), text), ENVIRONMENT);
    }

    private StoreConfig store(Configuration configuration) {
        return configuration.storeConfig(folder.resolve("state"), folder.resolve("recovery.key"));
    }
}
