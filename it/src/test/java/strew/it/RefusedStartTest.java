package strew.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Sandbox;

/// A start that cannot work ends with one clear sentence, and does not spoil the next.
class RefusedStartTest {
    private static final String CONFIG = """
            cloud = [
              { name = "x", type = "directory", path = "disks/x" },
              { name = "y", type = "directory", path = "disks/y" },
              { name = "z", type = "directory", path = "disks/z" },
            ]

            [[pool]]
            name = "default"
            clouds = ["x", "y", "z"]
            k = 2
            """;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void aWrongConfigurationOrChangeToIt() throws Exception {
        sandbox.failToServe("--config", "own.toml").assertRefusal("own.toml", "does not exist");
        refuse(CONFIG + "schem = \"shamir\"").assertRefusal("own.toml", "\"schem\"", "did you mean \"scheme\"?");
        refuse(CONFIG.replace("k = 2", "k = two")).assertRefusal("own.toml", "line 10");
        refuse(CONFIG.replace("k = 2", "k = 4")).assertRefusal("k", "default");
        refuse(CONFIG.replace("\"z\"]", "\"w\"]")).assertRefusal("w", "default");
        refuse(CONFIG + "scheme = \"rot13\"").assertRefusal("scheme", "keyed-caont-rs");
        assertThat(sandbox.path("disks")).doesNotExist();

        Files.writeString(sandbox.path("own.toml"), CONFIG);
        Gateway gateway = sandbox.serve("--config", "own.toml");
        assertStartsAfresh(gateway);
        assertThat(sandbox.dataDirectory().resolve("strew.toml")).doesNotExist();
        gateway.stop();

        // These would make the stored data unreadable.
        refuse(CONFIG.replace("k = 2", "k = 3")).assertRefusal("k", "default");
        refuse(CONFIG.replace("[\"x\", \"y\",", "[\"y\", \"x\",")).assertRefusal("clouds", "default");
        sandbox.failToServe().assertRefusal("strew.toml", "--config");

        Files.writeString(sandbox.path("own.toml"), CONFIG);
        assertThat(sandbox.serve("--config", "own.toml").get("key")).containsExactly(1);
    }

    @Test
    void aPortADirectoryOrCloudsThatAreTaken() throws Exception {
        aBusyPort("--listen");
        aBusyPort("--admin-listen");
        Gateway first = sandbox.serve();
        sandbox.failToServe()
                .assertRefusal("already running", sandbox.dataDirectory().toString());
        assertStartsAfresh(first);
        sandbox.strew("status").assertSuccess();
        first.stop();
        aNewCatalogOnCloudsThatHoldAStore();
    }

    private void aBusyPort(String option) throws Exception {
        try (var taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            sandbox.failToServe(option, address).assertRefusal(address, "in use", "with " + option);
        }
    }

    private void aNewCatalogOnCloudsThatHoldAStore() throws Exception {
        Path key = sandbox.dataDirectory().resolve("recovery.key");
        String before = Files.readString(key);
        Sandbox.delete(sandbox.dataDirectory().resolve("state"));

        sandbox.failToServe().assertRefusal("already hold");
        sandbox.failToServe().assertRefusal("already hold");
        assertThat(key).hasContent(before);
    }

    @Test
    void aFileWhereTheDirectoryShouldBe() throws Exception {
        Files.writeString(sandbox.dataDirectory(), "notes");
        sandbox.failToServe().assertRefusal("strew-data", "not a directory");
    }

    @Test
    void aSecretKeyThatCannotWork() throws Exception {
        sandbox.set("STREW_SECRET_KEY", "two words");
        Outcome outcome = sandbox.failToServe().assertRefusal("STREW_SECRET_KEY");
        assertThat(outcome.err()).doesNotContain("two words");
    }

    @Test
    void wrongUsageExitsWith2() throws Exception {
        Outcome outcome = sandbox.strew("serve", "--listen", "9000");
        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.errLines()).hasSize(2).first().asString().startsWith("strew: ");
        assertThat(sandbox.dataDirectory()).doesNotExist();
    }

    private Outcome refuse(String config) throws Exception {
        Files.writeString(sandbox.path("own.toml"), config);
        return sandbox.failToServe("--config", "own.toml");
    }

    private static void assertStartsAfresh(Gateway gateway) {
        assertThat(gateway.greeting())
                .contains("Made a new store")
                .doesNotContain(gateway.keys().secretAccessKey());
        gateway.createBucket();
        gateway.put("key", new byte[] {1});
        assertThat(gateway.get("key")).containsExactly(1);
    }
}
