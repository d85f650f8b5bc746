package strew.store.catalog;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Finds out whether a directory can be written to, by doing it.
final class DiskProbe {
    private static final Logger LOG = LoggerFactory.getLogger(DiskProbe.class);
    private static final int PIECE_BYTES = 128 * 1024;

    private DiskProbe() {}

    /// Whether a new file of this size can be written and synced. None is left.
    static boolean takes(Path directory, long bytes) {
        try {
            FileStore disk = Files.getFileStore(directory);
            // Some FUSE mounts report no sizes at all.
            if (disk.getTotalSpace() > 0 && disk.getUsableSpace() < bytes) {
                return false;
            }
            try (FileChannel file = FileChannel.open(directory.resolve("probe"), CREATE, WRITE, DELETE_ON_CLOSE)) {
                OutputStream out = Channels.newOutputStream(file);
                var noise = new SplittableRandom(0); // A file system that compresses would need no room for zeros.
                byte[] piece = new byte[PIECE_BYTES];
                for (long written = 0; written < bytes; written += piece.length) {
                    noise.nextBytes(piece);
                    out.write(piece);
                }
                file.force(true);
            }
            return true;
        } catch (IOException e) {
            LOG.debug("Cannot write in {}", directory, e);
            return false;
        }
    }
}
