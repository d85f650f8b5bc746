package strew.store.runtime;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.keyservice.files.DurableFiles;

/// A real directory. It uses `java.io` because an interrupt would make a channel's read look like a bad disk.
final class DiskFolder implements Folder {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Path directory;

    DiskFolder(Path directory) {
        this.directory = directory.toAbsolutePath();
    }

    @Override
    public void write(String name, BlobContent content) throws IOException {
        create(directory);
        try (var file = new FileOutputStream(directory.resolve(name).toFile());
                var out = new BufferedOutputStream(file, BUFFER_BYTES)) {
            content.open().transferTo(out);
            out.flush();
            file.getFD().sync();
        }
        DurableFiles.syncDirectory(directory);
    }

    /// Synchronized, so that no write relies on a directory that another has made but not yet synced.
    private synchronized void create(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            create(requireNonNull(path.getParent()));
            DurableFiles.createPrivateDirectoryDurably(path);
        }
    }

    @Override
    public byte @Nullable [] read(String name, int offset, int length) throws IOException {
        try (var file = new RandomAccessFile(directory.resolve(name).toFile(), "r")) {
            byte[] bytes = new byte[length];
            file.seek(offset);
            file.readFully(bytes);
            return bytes;
        } catch (FileNotFoundException _) {
            return null;
        }
    }

    @Override
    public long size(String name) {
        return directory.resolve(name).toFile().length();
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name));
    }

    @Override
    @SuppressWarnings("StreamResourceLeak") // The caller closes it.
    public Stream<String> list() throws IOException {
        return Files.isDirectory(directory)
                ? Files.list(directory).map(file -> file.getFileName().toString())
                : Stream.empty();
    }

    @Override
    public long free() {
        Path existing = directory;
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        return existing.toFile().getUsableSpace();
    }
}
