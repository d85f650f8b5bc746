package strew.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Sandbox;

/// Wherever a command takes a file, `-` is standard input or output.
@EnabledOnOs(OS.LINUX) // For /dev/full.
class PipesTest {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void aStoresSecretsGoDownAPipeAndNowhereElse() throws Exception {
        run("strew init --config - --k 1 --cloud name=x,type=directory,path=x,kit_path=x | cat >own.toml");
        Gateway gateway = Gateway.await(sandbox.start(
                Path.of("/bin/bash"),
                "-c",
                "exec \"$0\" serve --config - --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 <own.toml",
                Checkout.LAUNCHER.toString()));
        gateway.createBucket();
        gateway.put("key", "content".getBytes(UTF_8));

        assertThat(run("! strew export - --config own.toml >/dev/full").err())
                .contains("Cannot write to standard output");
        gateway.admin().complete("{\"kind\": \"key-replace\"}");
        assertThat(gateway.admin()
                        .runJob("{\"kind\": \"key-retire\"}")
                        .path("error")
                        .asString(""))
                .contains("No export holds the present key", "has not been exported");
        Outcome export = run("strew export - --config - <own.toml | cat");
        assertThat(export.out())
                .startsWith("# A strew export.")
                .contains(Files.readString(sandbox.path("strew-data/recovery.key"))
                        .strip())
                .endsWith("version = 1\n");
        assertThat(export.err()).contains("Keep it secret").doesNotContain("STREW-KEY");
        gateway.admin().complete("{\"kind\": \"key-retire\"}");

        gateway.admin().call(201, "POST", "/v1/users", "{\"name\": \"ann\"}");
        gateway.admin().call(200, "PUT", "/v1/buckets/test-bucket/owner", "{\"owner\": \"ann\"}");
        gateway.admin().complete("{\"kind\": \"publish\", \"bucket\": \"test-bucket\"}");
        run("! strew kit ann --out - --config own.toml >/dev/full");
        assertThat(gateway.admin().get("/v1/users/ann").required("kits")).isEmpty();
        assertThat(run("strew kit ann --out - --config own.toml | strew restore --kit - s3://test-bucket/key -")
                        .out())
                .isEqualTo("content");
        assertThat(run("! strew restore --kit - </dev/null").err()).contains("Standard input is empty");
        assertThat(sandbox.path("-")).doesNotExist();
    }

    @Test
    void soDoAKeyServersAndWhatCannotIsRefused() throws Exception {
        Outcome enrolled = run("""
                strew keyserver init --type oprf --config - | cat >settings
                strew keyserver enrol north --out - --config - <settings | cat""");
        assertThat(enrolled.err()).contains("Enrolled north");
        assertThat(enrolled.out()).contains("north").doesNotContain("Enrolled north", "key_source");
        assertThat(run("! strew keyserver init --type oprf --dir -").err())
                .contains("cannot be standard input or output");
        assertThat(sandbox.path("-")).doesNotExist();
    }

    /// A line that begins with `!` must fail.
    private Outcome run(String lines) throws Exception {
        return sandbox.shell("strew() { '%s' \"$@\"; }\n%s".formatted(Checkout.LAUNCHER, lines));
    }
}
