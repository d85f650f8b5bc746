package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// `strew export`, `strew key` and `strew recover`: what they take, what they write, and what they refuse.
class RecoverCommandTest {
    private static final byte[] CONTENT = Samples.random(1, 100 * Samples.KIB);
    private static final String CONFIG = """
            cloud = [
              { name = "x", type = "directory", path = "${DISKS}/x" },
              { name = "y", type = "directory", path = "disks/y" },
              { name = "z", type = "directory", path = "disks/z" },
            ]
            pool = [{ name = "default", clouds = ["x", "y", "z"], k = 2 }]
            tuning = { lease = "500ms" }
            """;

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void anExportAloneBringsBackTheStoreAndItsCredentials() throws Exception {
        Gateway first = start(CONFIG);
        assertThat(sandbox.strew("status", "--json").out())
                .contains("x, y, z share the same disk", "has not been exported");
        sandbox.strew("export", "own.toml", "--config", "own.toml").assertRefusal("not an earlier export");
        assertThat(sandbox.path("own.toml")).hasContent(CONFIG);
        export();
        Files.copy(sandbox.path("saved"), sandbox.path("outdated"));
        sandbox.strew("key", "replace").assertSuccess();
        assertThat(sandbox.strew("status").out()).contains("export_needed: The clouds, pools or keys have changed");
        sandbox.strew("key", "retire", "--config", "own.toml").assertRefusal("No export holds the present key");
        export();
        sandbox.strew("key", "retire", "--config", "own.toml").assertSuccess();
        assertThat(warnings(first)).doesNotContain("export");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(sandbox.path("saved"))))
                .isEqualTo("rw-------");

        first.kill();
        Sandbox.delete(sandbox.dataDirectory());
        Sandbox.delete(sandbox.path("disks/y"));
        Files.delete(sandbox.path("own.toml"));
        sandbox.unset("DISKS");
        sandbox.strew("recover", "--from", "outdated").assertRefusal("replaced by a newer one");
        assertThat(sandbox.strew("recover", "--from", "saved").assertSuccess().out())
                .contains("Recovered 1 object in 1 bucket");

        Gateway second = sandbox.serve();
        assertThat(second.keys()).isEqualTo(first.keys());
        assertThat(second.get("key")).isEqualTo(CONTENT);
        second.put("more", CONTENT);
        assertThat(sandbox.path("disks/y")).doesNotExist();
        assertThat(warnings(second)).doesNotContain("export");
    }

    @Test
    void aPastTimeIsShownBesideTheGatewayAndThenBroughtBack() throws Exception {
        Gateway live = start(CONFIG);
        export();
        sandbox.strew("token", "add", "monitor").assertSuccess();
        String before = Instant.now().toString();
        sandbox.strew("token", "revoke", "monitor").assertSuccess();
        live.delete("key");

        Outcome tooEarly = sandbox.strew("recover", "--from", "saved", "--dir", "early", "--at", "30d");
        assertThat(tooEarly.assertReport(1, "(30d 0h ago)").err()).contains("too long ago. History reaches from");
        sandbox.strew("recover", "--from", "saved", "--dir", "drill", "--at", before, "--read-only")
                .assertReport(0, "Recovered 1 object in 1 bucket");
        assertThat(sandbox.serve("--dir", "drill").get("key")).isEqualTo(CONTENT);
        live.put("later", CONTENT);

        sandbox.strew("recover", "--from", "saved", "--dir", "past", "--at", before)
                .assertReport(0, "Brought back 1 version, and left out 1 later version", "work again:\n  monitor\n");
        Gateway past = sandbox.serve("--dir", "past");
        assertThat(past.keysInBucket()).containsExactly("key");
        assertThat(past.get("key")).isEqualTo(CONTENT);
    }

    @Test
    void escrowNeedsNoKeyAndWhatWasThereIsKept() throws Exception {
        start("escrow = true\n" + CONFIG).kill();
        Path fresh = Files.createDirectory(sandbox.path("fresh"));
        Files.writeString(fresh.resolve("strew.toml"), "# mine");
        Files.writeString(fresh.resolve("recovery.key"), "my notes");
        sandbox.strew("recover", "--config", "own.toml", "--dir", "fresh").assertSuccess();

        assertThat(keptAside(fresh))
                .satisfiesExactly(
                        key -> assertThat(key).hasContent("my notes"),
                        config -> assertThat(config).hasContent("# mine"));
        assertThat(fresh.resolve("strew.toml")).content().contains("${DISKS}");

        sandbox.strew("recover", "--dir", "fresh", "--read-only").assertRefusal("a directory of its own");
        assertThat(sandbox.serve("--dir", "fresh").get("key")).isEqualTo(CONTENT);
    }

    @Test
    void aDrillLeavesTheGatewayAloneAndARefusalLeavesNothing() throws Exception {
        Gateway live = start(CONFIG);
        String recover = "recover --config own.toml --recovery-key strew-data/recovery.key";
        sandbox.strew(recover.split(" ", -1)).assertRefusal("already running");
        sandbox.strew((recover + " --read-only --dir drill").split(" ", -1)).assertSuccess();
        Gateway drill = sandbox.serve("--dir", "drill");
        assertThat(drill.get("key")).isEqualTo(CONTENT);
        assertThatThrownBy(() -> drill.put("more", CONTENT)).isInstanceOf(S3Exception.class);
        live.put("more", CONTENT);
        live.kill();
        drill.kill();

        Files.writeString(sandbox.path("other.key"), "STREW-KEY-1-" + "00000000-".repeat(8) + "BA958E67");
        sandbox.strew("recover", "--config", "own.toml", "--recovery-key", "other.key", "--dir", "new")
                .assertRefusal("not this store's recovery key");
        Sandbox.delete(sandbox.path("disks/x"));
        Sandbox.delete(sandbox.path("disks/y"));
        assertThat(sandbox.strew((recover + " --dir new").split(" ", -1)))
                .satisfies(outcome -> assertThat(outcome.exitCode()).isOne())
                .satisfies(outcome -> assertThat(outcome.err()).contains("needs 2 of the clouds", "--read-only"));
        assertThat(sandbox.path("new").toFile().list()).containsExactly("lock");
    }

    @Test
    void anOlderExportRecoversWhatItsCloudsCanGiveAndNamesTheRest() throws Exception {
        Gateway first = start(CONFIG);
        export();
        first.kill();
        String newCloud = "{ name = \"w\", type = \"directory\", path = \"disks/w\" },";
        String newPool = "{ name = \"wide\", clouds = [\"x\", \"y\", \"w\"], k = 2 },";
        Files.createDirectory(sandbox.path("disks/w"));
        Files.writeString(
                sandbox.path("own.toml"),
                CONFIG.replace("cloud = [", "cloud = [" + newCloud).replace("pool = [", "pool = [" + newPool));
        Gateway second = sandbox.serve("--config", "own.toml");
        sandbox.strew("bucket", "move", Gateway.BUCKET, "wide").assertSuccess();
        second.kill();
        Sandbox.delete(sandbox.dataDirectory());

        piped("saved", "recover --from -").assertReport(0, "Recovered 1 object", "lacks cloud w", "lacks pool wide");
        Gateway third = sandbox.serve();
        assertThat(third.get("key")).isEqualTo(CONTENT);
        third.put("more", CONTENT);
        assertThat(third.admin().get("/v1/status").required("clouds").toString())
                .contains("fill in its type");
        third.admin().get("/v1/cost");
        third.kill();

        Path config = sandbox.dataDirectory().resolve("strew.toml");
        String place = "type = 'directory'\npath = '%s'".formatted(sandbox.path("disks/w"));
        Files.writeString(config, Files.readString(config).replace("type = 'unknown'", place));
        Sandbox.delete(sandbox.path("disks/x"));
        assertThat(sandbox.serve().get("key")).isEqualTo(CONTENT);
    }

    @Test
    void anIncompleteRecoveryWritesItsDirectoryAndExitsWithOne() throws Exception {
        start(CONFIG).kill();
        Sandbox.delete(sandbox.path("disks/x"));
        Sandbox.delete(sandbox.path("disks/y"));

        Outcome outcome = piped(
                        "strew-data/recovery.key", "recover --config own.toml --recovery-key - --read-only --dir new")
                .assertReport(1, "Recovered 0 of 1 object", "1 object in bucket " + Gateway.BUCKET);

        assertThat(outcome.err()).contains("1 of 1 object cannot be read, and the newest writes may be missing");
        assertThat(sandbox.path("new").toFile().list())
                .containsExactlyInAnyOrder("lock", "recovery.key", "state", "strew.toml");
    }

    private Outcome piped(String file, String arguments) throws Exception {
        String line = "cat %s | \"$0\" %s".formatted(file, arguments);
        return sandbox.start(Path.of("/bin/bash"), "-c", line, Checkout.LAUNCHER.toString())
                .await();
    }

    private Gateway start(String config) throws Exception {
        sandbox.set("DISKS", "disks");
        Files.writeString(sandbox.path("own.toml"), config);
        Gateway gateway = sandbox.serve("--config", "own.toml");
        gateway.createBucket();
        gateway.put("key", CONTENT);
        return gateway;
    }

    private void export() throws Exception {
        sandbox.strew("export", "saved", "--config", "own.toml").assertSuccess();
    }

    private static String warnings(Gateway gateway) throws Exception {
        return gateway.admin().get("/v1/status").required("warnings").toString();
    }

    private static List<Path> keptAside(Path folder) throws Exception {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().contains(".before-"))
                    .sorted()
                    .toList();
        }
    }
}
