package strew.gateway.datadir;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import strew.gateway.config.Configuration;
import strew.gateway.config.StandardStreams;
import strew.gateway.terminal.CommandException;

/// Files and folders that only their owner may read.
public final class PrivateFiles {
    private PrivateFiles() {}

    /// Leaves one that exists as it is.
    public static void createFolder(Path folder) throws IOException {
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    public static void requireOutsideClouds(Path file, Configuration configuration) throws IOException {
        Path folder = file.toAbsolutePath().resolveSibling("").toRealPath();
        for (Path cloud : configuration.cloudFolders()) {
            if (Files.isDirectory(cloud) && folder.startsWith(cloud.toRealPath())) {
                throw new CommandException(
                        file + " is inside a cloud, which must not learn the key: choose another place.");
            }
        }
    }

    static List<String> linesIfAny(Path file) throws IOException {
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    /// Writes durably, and whole or not at all. The file never has a mode but 0600.
    public static void write(Path file, String text) throws IOException {
        write(file, text, StandardCopyOption.ATOMIC_MOVE);
    }

    /// As [#write], but fails if the file exists.
    public static void create(Path file, String text) throws IOException {
        write(file, text, LinkOption.NOFOLLOW_LINKS);
    }

    private static void write(Path file, String text, CopyOption move) throws IOException {
        if (StandardStreams.isDash(file)) {
            throw new CommandException("This command cannot write its file to standard output: name a file.");
        }
        Path folder = file.toAbsolutePath().resolveSibling("");
        Path draft = Files.createTempFile(
                folder,
                ".",
                ".tmp",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try {
            Files.writeString(draft, text, UTF_8, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(draft, file, move);
        } finally {
            Files.deleteIfExists(draft);
        }
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }
}
