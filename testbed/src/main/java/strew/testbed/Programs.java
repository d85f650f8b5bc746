package strew.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;

/// Finds the programs that `scripts/install-tools` puts in the repository's `.tools/bin`.
public final class Programs {
    private Programs() {}

    /// Skips the running test if the program is absent, or with `CI=true` fails it. `./test fast` always skips it.
    public static Path find(String name) throws IOException {
        Assumptions.assumeFalse(Boolean.getBoolean("strew.fast"), "./test fast does not run " + name);
        awaitInstaller();
        return find(repository().resolve(".tools"), name, "true".equals(System.getenv("CI")));
    }

    static Path find(Path tools, String name, boolean required) throws IOException {
        Path program = tools.resolve("bin").resolve(name);
        if (Files.isExecutable(program)) {
            return program;
        }
        Path note = tools.resolve("missing").resolve(name);
        String reason = Files.exists(note)
                ? Files.readString(note).strip()
                : program + " is missing: run scripts/install-tools";
        if (required) {
            throw new IOException(reason);
        }
        return Assumptions.abort(reason);
    }

    /// The test command installs the programs while the build runs.
    private static void awaitInstaller() {
        Optional.ofNullable(System.getenv("STREW_TOOLS_JOB"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)))
                .ifPresent(job -> job.onExit().orTimeout(30, TimeUnit.MINUTES).join());
    }

    private static Path repository() throws IOException {
        Path start = Path.of("").toAbsolutePath();
        for (Path directory = start; directory != null; directory = directory.getParent()) {
            if (Files.exists(directory.resolve("testbed/pom.xml"))) {
                return directory;
            }
        }
        throw new IOException(start + " is not inside strew's repository");
    }
}
