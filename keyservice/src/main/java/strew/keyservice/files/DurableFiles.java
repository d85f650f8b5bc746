package strew.keyservice.files;

import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/// Local files that only their owner may read, and that a power cut leaves whole or absent.
public final class DurableFiles {
    private DurableFiles() {}

    /// Writes or replaces a file. It never has a mode but 0600.
    public static void writePrivate(Path file, byte[] content) throws IOException {
        write(file, content, StandardCopyOption.ATOMIC_MOVE);
    }

    /// As [#writePrivate], but fails if the file exists.
    public static void createPrivate(Path file, byte[] content) throws IOException {
        write(file, content);
    }

    /// Creates a directory and its missing parents with mode 0700. One that exists keeps its mode.
    public static void createPrivateDirectory(Path directory) throws IOException {
        Files.createDirectories(directory, asFileAttribute(fromString("rwx------")));
    }

    /// As [#createPrivateDirectory], and syncs its parent, which must therefore be readable.
    public static void createPrivateDirectoryDurably(Path directory) throws IOException {
        createPrivateDirectory(directory);
        syncDirectory(parent(directory));
    }

    public static void move(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        syncDirectory(parent(to));
    }

    /// Puts a directory's entries on the disk. Syncing a file does not do that for its name.
    public static void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    private static void write(Path file, byte[] content, CopyOption... move) throws IOException {
        Path temporary = Files.createTempFile(parent(file), ".strew", ".tmp", asFileAttribute(fromString("rw-------")));
        try {
            Files.write(temporary, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(temporary, file, move);
        } finally {
            Files.deleteIfExists(temporary);
        }
        syncDirectory(parent(file));
    }

    private static Path parent(Path file) {
        return requireNonNull(file.toAbsolutePath().getParent());
    }
}
