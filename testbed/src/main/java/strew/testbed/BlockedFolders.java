package strew.testbed;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/// Puts a file in place of each folder until it is closed, so that a directory cloud stays up but takes no blob there.
///
/// A server that is running makes a missing folder again at any moment, so folders are merged and not moved back.
public final class BlockedFolders implements Closeable {
    private record Aside(Path folder, Path place) {}

    private final List<Path> folders;
    private final List<Aside> asides = new ArrayList<>();

    public BlockedFolders(Path... blocked) throws IOException {
        folders = List.of(blocked);
        for (Path folder : folders) {
            while (!Files.isRegularFile(folder)) {
                asides.add(new Aside(folder, Files.move(folder, folder.resolveSibling(".aside-" + asides.size()))));
                try {
                    Files.createFile(folder);
                } catch (FileAlreadyExistsException _) {
                    // The server was quicker, so its new folder goes aside too.
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (Path folder : folders) {
            Files.delete(folder);
            Files.createDirectories(folder);
        }
        for (Aside aside : asides) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(aside.place())) {
                for (Path file : files) {
                    Files.move(file, aside.folder().resolve(file.getFileName()), REPLACE_EXISTING);
                }
            }
            Files.delete(aside.place());
        }
    }
}
