package strew.store.runtime;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;

/// Local files that must survive a power cut.
public final class DurableFiles {
    private DurableFiles() {}

    /// Writes a file that only its owner can read, whole or not at all.
    public static void writeSecret(Path file, byte[] content) throws IOException {
        Path temporary = Files.createTempFile(parent(file), ".strew", ".tmp");
        try {
            Files.write(temporary, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            move(temporary, file);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    /// Creates a directory that only its owner can enter.
    public static void createPrivateDirectory(Path directory) throws IOException {
        Files.createDirectories(
                directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        force(parent(directory));
    }

    public static void move(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        force(parent(to));
    }

    private static Path parent(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    static void force(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }
}
