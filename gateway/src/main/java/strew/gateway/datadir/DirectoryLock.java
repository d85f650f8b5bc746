package strew.gateway.datadir;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import strew.gateway.terminal.CommandException;
import strew.keyservice.files.DurableFiles;

/// A server's exclusive lock on a data directory. The kernel releases it when the process ends, however that happens.
public final class DirectoryLock implements AutoCloseable {
    // Servers compete for one byte of the lock file, and the winner locks a second byte, which commands test. With a
    // single byte, a command's test could make a starting server fail.
    private static final long CLAIM = 0;
    private static final long PRESENCE = 1;

    private final DataDirectory directory;
    private final FileChannel file;

    private DirectoryLock(DataDirectory directory, FileChannel file) {
        this.directory = directory;
        this.file = file;
    }

    public static DirectoryLock take(DataDirectory directory) throws IOException {
        DurableFiles.createPrivateDirectory(directory.root());
        FileChannel file = FileChannel.open(directory.lock(), CREATE, WRITE);
        try {
            if (file.tryLock(CLAIM, 1, false) == null) {
                throw new CommandException(
                        "A server or a recovery is already running on %s: stop it, or choose another --dir."
                                .formatted(directory.root()));
            }
            // A killed server's address may be another program's by now, and commands send the token there.
            Files.deleteIfExists(directory.adminUrl());
            var _ = file.lock(PRESENCE, 1, false);
            return new DirectoryLock(directory, file);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    static boolean isHeld(DataDirectory directory) throws IOException {
        try (FileChannel file = FileChannel.open(directory.lock())) {
            return file.tryLock(PRESENCE, 1, true) == null;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        try (file) {
            Files.deleteIfExists(directory.adminUrl());
        }
    }
}
