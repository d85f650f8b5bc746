package strew.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import strew.testbed.Programs;

/// The checkout under test, and the tools that its test command installed.
public final class Checkout {
    /// Tests run in the module's folder.
    public static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    public static final Path LAUNCHER = ROOT.resolve("strew");
    static final Path TOOLS = ROOT.resolve(".tools/bin");

    private static boolean built;

    private Checkout() {}

    /// A tool's path. Without the tool the test is skipped, or with `CI=true` fails.
    public static Path tool(String name) throws IOException {
        return Programs.find(name);
    }

    /// Skips the test, or with `CI=true` fails it, unless the build had a C toolchain.
    public static void requireEnclave() throws IOException, InterruptedException {
        build();
        if (Files.notExists(ROOT.resolve("enclave-native/target/cmake/out/libstrew-plain.so"))) {
            skip("the key enclave was not built; see enclave-native/target/cmake.log");
        }
    }

    private static void skip(String reason) {
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(reason);
        }
        System.err.println("Skipping a test: " + reason);
        abort(reason);
    }

    /// Lets the launcher build, if it must, where Maven's settings are at hand. A sandbox has none.
    public static synchronized void build() throws IOException, InterruptedException {
        if (!built) {
            Process launcher = new ProcessBuilder(LAUNCHER.toString(), "--version")
                    .redirectErrorStream(true)
                    .start();
            String output = String.join("\n", launcher.inputReader().readAllLines());
            assertThat(launcher.waitFor()).as(output).isZero();
            built = true;
        }
    }
}
