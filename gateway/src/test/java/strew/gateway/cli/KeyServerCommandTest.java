package strew.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.keyservice.KeySource;
import strew.keyservice.enclave.EnclaveKeySource;
import strew.keyservice.enclave.Expectation;
import strew.keyservice.enclave.Mode;
import strew.keyservice.enclave.Provision;
import strew.keyservice.oprf.OprfKeySource;
import strew.keyservice.remote.Enrolment;
import strew.keyservice.remote.Replicas;
import strew.keyservice.remote.TlsLink;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.toml.TomlMapper;

/// The commands that end run in this JVM, and a server in its own.
@Tag("slow")
class KeyServerCommandTest {
    private static final byte[] REQUEST = new byte[32];

    private final List<Process> servers = new ArrayList<>();
    private Path home;
    private Path folder;

    @BeforeEach
    void choose(@TempDir Path temporary) {
        home = temporary;
        folder = home.resolve("keys");
    }

    @AfterEach
    void stop() throws InterruptedException {
        for (Process server : servers) {
            server.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--type oprf", "--type enclave --mode plain"})
    void servesRevokesStopsAndGivesTheSameKeysAfterARestart(String kind) throws Exception {
        succeed(("init " + kind).split(" "));
        Path office = enrol("office");
        HostAndPort address = serve();
        assertThat(fail(1, "--listen", "127.0.0.1:0")).contains("already running");
        byte[] key;
        try (KeySource source = source(address, office)) {
            key = source.keys(REQUEST);
            assertThat(succeed("revoke", "office")).contains("Every replica");
            assertThatThrownBy(() -> source.keys(REQUEST)).hasMessageContaining("office has been revoked");
        }
        servers.getFirst().destroy();
        assertThat(servers.getFirst().waitFor()).isZero();
        assertThat(home.resolve("log")).content().contains("no hardware protection", "is revoked", "Stopped.");

        Path renewed = enrol("office");
        address = serve();
        try (KeySource old = source(address, office);
                KeySource source = source(address, renewed)) {
            assertThat(source.keys(REQUEST)).isEqualTo(key);
            assertThatThrownBy(() -> old.keys(REQUEST)).hasMessageContaining("office has been revoked");
        }
        assertThat(succeed("list")).containsPattern("(?s)enrolled +\\w{12} +office.*revoked +\\w{12} +office");
    }

    @Test
    void enrollingPrintsATableToPasteAndKeepsSecretsPrivate() throws IOException {
        succeed("init", "--type", "enclave", "--mode", "plain");
        Path file = home.resolve("it's a \"file\"");
        JsonNode table = new TomlMapper()
                .readTree(succeed("enrol", "office", "--out", file.toString()))
                .at("/key_source/0");
        assertThat(table.propertyNames()).containsExactly("name", "type", "mode", "servers", "enrolment");
        assertThat(table.get("enrolment").asString()).isEqualTo(file.toString());
        for (Path secret : List.of(file, folder.resolve("secret.key"))) {
            assertThat(Files.getPosixFilePermissions(secret)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
    }

    @Test
    void wrongUsageMakesNothing() {
        assertThat(fail(1)).contains("strew keyserver init");
        assertThat(fail(2, "init", "--type", "enclave")).contains("needs --mode");
        assertThat(fail(2, "init", "--type", "enclave", "--mode", "fast")).contains("needs --mode");
        assertThat(fail(2, "init", "--type", "oprf", "--mode", "plain")).contains("Only an enclave");
        assertThat(fail(2, "init", "--type", "rsa")).contains("enclave or oprf");
        assertThat(fail(2, "enrol", "../up", "--out", home + "/file")).contains("NAME must be");
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void nothingIsOverwritten() throws IOException {
        succeed("init", "--type", "oprf");
        Path office = enrol("office");
        assertThat(fail(1, "init", "--type", "oprf")).contains("already holds a key server");
        assertThat(fail(1, "enrol", "office", "--out", home + "/other")).contains("already enrolled");
        assertThat(fail(1, "enrol", "home", "--out", office.toString())).contains("already exists");
        assertThat(fail(1, "enrol", "home", "--out", home + "/no/file")).contains("not a directory");
        assertThat(fail(1, "revoke", "home")).contains("No gateway here is named home");

        Files.delete(folder.resolve("secret.key"));
        assertThat(fail(1, "init", "--type", "oprf")).contains("secret.key is missing");
        folder = home;
        Files.createFile(home.resolve("strew.toml"));
        assertThat(fail(1, "init", "--type", "oprf")).contains("a gateway's directory");
    }

    @Test
    void aBusyPortAndADamagedSecretStopTheStart() throws IOException {
        succeed("init", "--type", "oprf");
        try (var busy = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            String address = "127.0.0.1:" + busy.getLocalPort();
            assertThat(fail(1, "--listen", address)).contains("Cannot listen on " + address);
        }
        Path secret = folder.resolve("secret.key");
        Files.writeString(secret, Files.readString(secret).replace(":\n", ":\n00"));
        assertThat(fail(1, "--listen", "127.0.0.1:0")).contains("secret.key is damaged");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        type = "enclave"                 | "mode" at the top level is missing
        type = "oprf"; speculate = true  | unknown key "speculate"
        type = "oprf"; brust = 5         | did you mean "burst"?
        type = "oprf"; rate = 0          | a whole number of keys
        [[cloud]]                        | a gateway's configuration
        """)
    void aWrongConfigurationIsNamed(String text, String sentence) throws IOException {
        succeed("init", "--type", "oprf");
        Files.writeString(folder.resolve("keyserver.toml"), text.replace(';', '\n'));
        assertThat(fail(1, "--listen", "127.0.0.1:0")).contains("keyserver.toml", sentence);
    }

    private Path enrol(String name) {
        Path file = home.resolve(name + servers.size());
        succeed("enrol", name, "--out", file.toString());
        return file;
    }

    private static KeySource source(HostAndPort address, Path file) throws IOException {
        Enrolment enrolment = Enrolment.read(file);
        var link = new TlsLink(address, enrolment);
        return new Replicas(List.of(new Replicas.Named(
                "server",
                enrolment.type().equals("oprf")
                        ? new OprfKeySource(link, enrolment.oprfPublicKey())
                        : new EnclaveKeySource(
                                link, Provision.half(new byte[32]), Expectation.unattested(Mode.PLAIN)))));
    }

    private HostAndPort serve() throws IOException {
        Process server = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "keyserver",
                        "--dir=" + folder,
                        "--listen=127.0.0.1:0")
                .redirectError(home.resolve("log").toFile())
                .start();
        servers.add(server);
        String line = server.inputReader().readLine();
        assertThat(line).as(Files.readString(home.resolve("log"))).startsWith("The key server is ready on ");
        return HostAndPort.fromString(line.substring(line.lastIndexOf(' ') + 1, line.length() - 1));
    }

    private String succeed(String... arguments) {
        return run(0, arguments);
    }

    private String fail(int status, String... arguments) {
        String said = run(status, arguments);
        assertThat(said).startsWith("strew: ").hasLineCount(status);
        return said;
    }

    private String run(int status, String... arguments) {
        var said = new StringWriter();
        List<String> all = new ArrayList<>(List.of("keyserver"));
        all.addAll(List.of(arguments));
        all.add("--dir=" + folder);
        var writer = new PrintWriter(said);
        int actual = Main.commandLine().setOut(writer).setErr(writer).execute(all.toArray(String[]::new));
        assertThat(actual).as(said.toString()).isEqualTo(status);
        return said.toString();
    }
}
