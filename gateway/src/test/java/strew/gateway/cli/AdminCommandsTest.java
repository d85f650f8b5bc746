package strew.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.admin.api.Page;
import strew.gateway.config.Moments;
import strew.gateway.datadir.DataDirectory;
import strew.testbed.BlockedFolders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// The commands run in this JVM, and their server in its own.
@Tag("slow")
class AdminCommandsTest {
    @TempDir
    static Path home;

    private static Process server;
    private static URI s3Address;

    @BeforeAll
    static void serve() throws IOException {
        server = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "--add-modules=jdk.incubator.vector",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "serve",
                        "--dir=" + home.resolve("data"),
                        "--listen=127.0.0.1:0",
                        "--admin-listen=127.0.0.1:0")
                .redirectError(home.resolve("log").toFile())
                .start();
        Optional<String> ready = server.inputReader()
                .lines()
                .filter(line -> line.contains("serving S3 at "))
                .findFirst();
        assertThat(ready).as(Files.readString(home.resolve("log"))).isPresent();
        s3Address = URI.create(ready.orElseThrow().replaceAll(".*serving S3 at (\\S+).*", "$1"));
    }

    @AfterAll
    static void stop() throws InterruptedException {
        server.destroyForcibly().waitFor();
    }

    @Test
    void aUserFromArrivalToDeparture() {
        assertThat(run(0, "user add ann --tenant acme --attribute eu --attribute hr"))
                .containsPattern("Secret key: \\w{40}");
        assertThat(run(1, "user key add ann --access-key SECOND --secret-key not-long-enough"))
                .contains("at least 16 characters");
        assertThat(run(0, "user key add ann --access-key SECOND --secret-key just-long-enough"))
                .contains("SECOND");
        run(0, "user set ann --take hr --give finance --email ann@example.com");
        assertThat(run(0, "user show ann"))
                .contains("acme", "eu, finance", "ann@example.com", "SECOND")
                .doesNotContain("long-enough");
        run(0, "user key remove ann SECOND");
        run(0, "user set ann --email", "");
        assertThat(run(0, "user list")).containsPattern("ann +acme +- +1 +0 +eu, finance");

        run(0, "tenant quota acme 2GiB");
        assertThat(run(0, "tenant list")).containsPattern("acme +0 B +2 GiB");
        run(0, "tenant quota acme unlimited");
        assertThat(run(0, "tenant list")).containsPattern("acme +0 B +-");
        run(0, "bucket create books");
        run(0, "bucket owner books ann");
        run(0, "bucket watch books 26h");
        assertThat(run(0, "bucket list")).containsPattern("books +ann +default .* watch 26h");
        run(0, "bucket watch books 26h --prefix db/ --min-size 2MiB");
        assertThat(run(0, "bucket list")).contains("watch 26h of at least 2 MiB under db/");
        run(0, "bucket watch books off");
        assertThat(run(0, "bucket list")).doesNotContain("watch");

        assertThat(run(1, "user remove ann")).contains("books");
        assertThat(run(0, "user remove ann --to root")).contains("root now owns: books");
        run(0, "tenant remove acme");
        assertThat(json("audit --limit 2 --json").findValuesAsString("action"))
                .containsExactly("tenant.remove", "user.remove");
    }

    @Test
    void aPolicyIsSetExplainedAndCleared() {
        run(0, "user add bob --attribute sales");
        run(0, "bucket create leads");
        assertThat(run(0, "policy set leads --read", "sales or slaes"))
                .containsOnlyOnce("Nobody has")
                .contains("attribute \"slaes\"");
        assertThat(run(0, "policy explain leads bob")).contains("bob may read.", "bob may not write.");
        assertThat(run(1, "policy set leads --read sales --write", "\"経理\" and\nor b"))
                .startsWith("strew: --write is not a formula.")
                .endsWith("  \"経理\" and\\u000aor b\n" + " ".repeat(18) + "^\n");
        assertThat(run(1, "policy set leads --read", "a or ".repeat(100))).endsWith("a or \n" + " ".repeat(40) + "^\n");
        assertThat(run(0, "policy get leads")).isEqualTo("Read:  sales or slaes\nWrite: (only the owner)\n");
        assertThat(run(0, "policy clear leads")).contains("Can no longer read: bob");
    }

    @Test
    void namesStayTextOnATerminalAndInTheLog() throws IOException {
        String name = "eve/<b>\"\r\nFORGED" + Character.toString(0x202e) + Character.toString(0xe0041);
        String said = run(0, "user add", name)
                + run(0, "user show", name)
                + run(0, "user list")
                + run(0, "audit")
                + run(1, "user add", name)
                + run(0, "tenant list --json");
        for (String text : new String[] {said, Files.readString(home.resolve("log"))}) {
            assertThat(text).contains("FORGED").doesNotContain("\nFORGED").doesNotContainPattern("[\\r\\p{Cf}]");
        }
        assertThat(json("user list --json").findValuesAsString("name")).contains(name);
    }

    @Test
    void tokensJobsAndClouds() throws IOException {
        assertThat(run(0, "token add monitor --read-only")).containsPattern("^strew-\\p{XDigit}{64}\n");
        assertThat(run(0, "token list")).containsPattern("monitor .* read-only");
        run(0, "token revoke monitor");
        assertThat(json("token list --json")).isEmpty();

        String id = new DataDirectory(home.resolve("data"), null)
                .connect()
                .start(new JobRequest.Scrub(0, false))
                .id();
        run(0, "job cancel", id);
        assertThat(run(0, "job list")).containsPattern(id + " +scrub .* (done|cancelled)");
        assertThat(run(1, "job cancel none")).contains("no such job");
        run(0, "cloud reconnect a");
        assertThat(run(1, "cloud reconnect z")).isEqualTo("strew: There is no cloud z.\n");
    }

    @Test
    void aPendingChangeExitsWithThreeAndShowsItsSecret() throws Exception {
        run(0, "bucket create late");
        String added;
        String rekeyed;
        try (var _ = new BlockedFolders(home.resolve("data/clouds/a/journal"), home.resolve("data/clouds/b/journal"))) {
            added = run(3, "user add late");
            String json = run(3, "user add later --json");
            assertThat(json)
                    .containsPattern("\\{\"user\":\\{.*},\"keys\":\\{.*\"secret_key\":\"\\w{40}\"},\"pending\":\"%s\"}"
                            .formatted(reference(json)));
            rekeyed = run(3, "rekey late");
            assertThat(run(0, "history late")).contains("No object");
            assertThat(run(3, "audit --change", reference(added))).contains("pending: ");
        }
        assertThat(added).containsPattern("Secret key: \\w{40}").doesNotContain("Added");
        Instant deadline = Instant.now().plusSeconds(60);
        while (run(0, "audit").contains("pending")) {
            assertThat(Instant.now()).isBefore(deadline);
            Thread.sleep(50);
        }
        run(0, "audit --change", reference(rekeyed));
        assertThat(run(0, "audit --change", reference(added))).contains("done: access key");
        assertThat(Files.readString(home.resolve("log"))).containsPattern("user.add .*late.* by root: pending");
        run(0, "user remove late");
        run(0, "user remove later");
        run(1, "audit --change 1-a");
    }

    @Test
    void aHistoryOfSeveralPagesIsListedAndRewound() throws Exception {
        int objects = Page.MOST_ITEMS + 1;
        List<String> keys =
                IntStream.range(0, objects).mapToObj("a b/%04d"::formatted).toList();
        run(0, "bucket create many");
        try (S3Client s3 = s3()) {
            try (var threads = Executors.newFixedThreadPool(32)) {
                keys.forEach(key -> threads.execute(
                        () -> s3.putObject(request -> request.bucket("many").key(key), RequestBody.empty())));
            }
            for (List<String> batch : Lists.partition(keys, Page.MOST_ITEMS)) {
                List<ObjectIdentifier> names = Lists.transform(
                        batch, key -> ObjectIdentifier.builder().key(key).build());
                s3.deleteObjects(request -> request.bucket("many").delete(delete -> delete.objects(names)));
            }
        }

        JsonNode listed = json("history many --since 1h --json");
        assertThat(listed.findValuesAsString("key")).isEqualTo(keys);
        assertThat(run(0, "history many --prefix", "a b/"))
                .containsOnlyOnce("TIME")
                .contains("1,001 versions", "--prefix 'a b/' --dry-run");
        String at = listed.at("/items/0/time").asString();
        assertThat(run(0, "rewind many --dry-run --at", at).lines())
                .filteredOn(line -> line.startsWith("restore"))
                .hasSize(objects);
        assertThat(run(0, "rewind many --into few --at", at, "--prefix", "a b/000"))
                .contains("10 missing objects");
    }

    private static S3Client s3() throws IOException {
        Path credentials = home.resolve("data/credentials");
        return S3Client.builder()
                .endpointOverride(s3Address)
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(
                        Files.readString(credentials.resolve("access-key")).strip(),
                        Files.readString(credentials.resolve("secret-key")).strip())))
                .build();
    }

    private static String reference(String said) {
        return said.replaceAll("(?s).*--change (\\w+-\\w+).*", "$1");
    }

    @Test
    void wrongUsageExitsWithTwo() {
        assertThat(run(2, "user")).contains("subcommand");
        assertThat(run(2, "user add x --access-key ABC")).contains("--secret-key");
        assertThat(run(2, "user set x")).contains("strew user set --help");
        assertThat(run(2, "policy set b")).contains("policy clear");
        assertThat(run(2, "tenant quota t lots")).contains("500GB");
        assertThat(run(2, "bucket watch b 5")).contains("26h");
        assertThat(run(2, "bucket watch b 5h --min-size some")).contains("1MB");
        assertThat(run(2, "bucket watch b off --prefix p")).contains("do not go with off");
        assertThat(run(2, "history --prefix p")).contains("BUCKET");
        assertThat(run(2, "rewind b")).contains("--at");
        assertThat(run(2, "rewind b --at lately")).contains(Moments.FORMS);
        assertThat(run(2, "rewind b --at 6h --into Not_S3")).contains("3 to 63");
        assertThat(run(2, "audit --limit 0")).contains("--limit");
    }

    private static JsonNode json(String words) {
        return JsonMapper.shared().readTree(run(0, words));
    }

    /// Gives both of the command's outputs.
    private static String run(int exitCode, String words, String... more) {
        String[] arguments = Stream.of(words.split(" ", -1), more, new String[] {"--dir=" + home.resolve("data")})
                .flatMap(Stream::of)
                .toArray(String[]::new);
        PrintStream out = System.out;
        PrintStream err = System.err;
        var said = new ByteArrayOutputStream();
        int actual;
        try (var both = new PrintStream(said, true, UTF_8)) {
            System.setOut(both);
            System.setErr(both);
            actual = Main.commandLine().execute(arguments);
        } finally {
            System.setOut(out);
            System.setErr(err);
        }
        assertThat(actual).as("%s: %s", words, said.toString(UTF_8)).isEqualTo(exitCode);
        return said.toString(UTF_8);
    }
}
