package strew.gateway.datadir;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import strew.gateway.config.Configuration;
import strew.gateway.config.StandardStreams;
import strew.gateway.terminal.CommandException;
import strew.keyservice.files.DurableFiles;

/// Text files that hold secrets, and the places where they may not go.
public final class PrivateFiles {
    private PrivateFiles() {}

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

    /// Writes or replaces a file, whole or not at all.
    public static void write(Path file, String text) throws IOException {
        DurableFiles.writePrivate(requireNamed(file), text.getBytes(UTF_8));
    }

    /// As [#write], but fails if the file exists.
    public static void create(Path file, String text) throws IOException {
        DurableFiles.createPrivate(requireNamed(file), text.getBytes(UTF_8));
    }

    private static Path requireNamed(Path file) {
        if (StandardStreams.isDash(file)) {
            throw new CommandException("This command cannot write its file to standard output: name a file.");
        }
        return file;
    }
}
