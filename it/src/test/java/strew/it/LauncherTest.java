package strew.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import strew.it.harness.AwsCli;
import strew.it.harness.Checkout;
import strew.it.harness.Child;
import strew.it.harness.Gateway;
import strew.it.harness.Outcome;
import strew.it.harness.Sandbox;

/// `./strew` itself: finding Java, and building when it must.
@Order(1)
class LauncherTest {
    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void passesOverAnOlderJavaAndTakesTheUsersOptions() throws Exception {
        Path old = Files.createDirectories(sandbox.path("old/bin")).getParent();
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"17.0.15\"\n");
        for (String program : List.of("bin/java", "bin/javac")) {
            Files.writeString(old.resolve(program), "#!/bin/sh\nexit 17\n")
                    .toFile()
                    .setExecutable(true);
        }
        Files.createSymbolicLink(
                Files.createDirectories(sandbox.path("home/.jdks")).resolve("25"),
                Path.of(System.getProperty("java.home")));
        sandbox.set("JAVA_HOME", old.toString());
        sandbox.set("PATH", old.resolve("bin") + ":/usr/bin:/bin");
        sandbox.set("STREW_JAVA_OPTS", "-Xmx128m -XX:+UseSerialGC -XX:+PrintCommandLineFlags");

        Outcome outcome = sandbox.strew("--version").assertSuccess();
        assertThat(outcome.out()).matches("strew \\d[\\d.]+\n");
        assertThat(outcome.err()).contains("-XX:MaxHeapSize=134217728", "-XX:+UseSerialGC");
    }

    @Test
    void aCloneBuildsOnceAndServesAndBuildsAgainWhenASourceChanges() throws Exception {
        Path checkout = cloneInto("a folder with spaces");
        Path link = Files.createSymbolicLink(sandbox.path("link"), checkout.resolve("strew"));
        // Maven needs this machine's settings, and has already downloaded all that it needs.
        System.getenv().forEach(sandbox::set);

        Child server = sandbox.startServing(link);
        Outcome rival = sandbox.start(link, "--version").await().assertSuccess();
        assertThat(rival.out()).startsWith("strew ");
        Gateway gateway = Gateway.await(server);
        AwsCli.assertRoundTrip(gateway);
        assertThat(gateway.stop().err() + rival.err()).containsOnlyOnce("Building strew");
        assertThat(checkout.resolve("release/target")).doesNotExist();
        assertThat(sandbox.start(link, "--version").await().assertSuccess().err())
                .doesNotContain("Building strew");

        Files.writeString(checkout.resolve("codec/src/main/java/Broken.java"), "not Java");
        Outcome broken = sandbox.start(link, "--version").await();
        assertThat(broken.exitCode()).isOne();
        assertThat(broken.err()).contains("Broken.java", "The build failed");
    }

    /// From a repository of the files as they are now, so that what is not yet committed is tested too.
    private Path cloneInto(String folder) throws Exception {
        sandbox.set("SOURCES", Checkout.ROOT.toString());
        sandbox.shell("""
                git init --quiet --bare origin.git
                git --git-dir=origin.git --work-tree="$SOURCES" add --all
                git --git-dir=origin.git --work-tree="$SOURCES" -c user.name=Test -c user.email=test@example.org \\
                    commit --quiet --message 'The sources'
                git clone --quiet "file://$PWD/origin.git" '%s'
                """.formatted(folder));
        return sandbox.path(folder);
    }
}
