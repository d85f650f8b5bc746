package strew.it.harness;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/// A real file system that is small enough to fill.
public record SmallDisk(Path root) {
    /// Mounts a tmpfs until the sandbox closes. Where that is not allowed, the test is skipped.
    public static SmallDisk mount(Sandbox sandbox, Path root, int mebibytes) throws IOException {
        Files.createDirectories(root);
        try {
            run("mount", "-t", "tmpfs", "-o", "size=" + mebibytes + "m", "tmpfs", root.toString());
        } catch (IOException e) {
            String reason = "a small tmpfs cannot be mounted here: " + e.getMessage();
            System.err.println("Skipping a test: " + reason);
            abort(reason);
        }
        sandbox.own(() -> run("umount", root.toString()));
        return new SmallDisk(root);
    }

    /// Takes all the free space.
    public void fill() throws IOException {
        try (var filler = Files.newOutputStream(filler(), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            while (Files.getFileStore(root).getUsableSpace() > 0) {
                filler.write(new byte[4096]);
            }
        }
    }

    public void makeRoom() throws IOException {
        Files.delete(filler());
    }

    private Path filler() {
        return root.resolve("filler");
    }

    private static void run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = String.join(" ", process.inputReader().readAllLines());
        try {
            if (process.waitFor() != 0) {
                throw new IOException(output);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
