package strew.cloud.directory;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.base.Suppliers;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;

/// Moves bytes between the heap and the files under one root.
final class Transfers {
    private static final Logger LOG = LoggerFactory.getLogger(Transfers.class);

    /// The JDK copies each read and write through a native buffer of its size, which the thread then keeps.
    private static final int SLICE_BYTES = 128 * 1024;

    /// How long a file system check is cached, since another disk may be mounted in its place.
    private static final Duration DISK_RECHECK = Duration.ofSeconds(10);

    /// How long direct I/O stays off after a failure, which may have been transient.
    private static final Duration RETRY_DIRECT_AFTER = Duration.ofHours(1);

    private interface Direct<T> {
        T run(DirectTransfer transfer) throws IOException;
    }

    private final Path root;
    private final Supplier<Boolean> suits;
    private final DirectTransfer.Opener opener;
    private volatile long refusedAt = System.nanoTime() - RETRY_DIRECT_AFTER.toNanos();

    Transfers(Path root) {
        this(root, Suppliers.memoizeWithExpiration(() -> DirectTransfer.suits(root), DISK_RECHECK), FileChannel::open);
    }

    /// @param suits whether to try direct transfers
    /// @param opener opens the files for those
    Transfers(Path root, Supplier<Boolean> suits, DirectTransfer.Opener opener) {
        this.root = root;
        this.suits = suits;
        this.opener = opener;
    }

    /// Makes a new file, and forces it to the disk.
    void write(Path file, BlobContent content) throws IOException {
        transfer(
                content.length(),
                direct -> {
                    try {
                        direct.write(file, content);
                        return file;
                    } catch (IOException | UnsupportedOperationException e) {
                        if (!(e instanceof FileAlreadyExistsException)) {
                            Files.deleteIfExists(file); // Linux makes the file before it refuses.
                        }
                        throw e;
                    }
                },
                () -> {
                    writeCached(file, content);
                    return file;
                });
    }

    private static void writeCached(Path file, BlobContent content) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE)) {
            int slice = Math.clamp(content.length(), 1, SLICE_BYTES);
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), slice);
            for (byte[] piece : content.pieces()) {
                for (int at = 0; at < piece.length; at += slice) {
                    out.write(piece, at, Math.min(slice, piece.length - at));
                }
            }
            out.flush();
            channel.force(true);
        }
    }

    /// @throws EOFException if the file ends before the range does
    byte[] read(Path file, long offset, int length) throws IOException {
        return transfer(length, direct -> direct.read(file, offset, length), () -> {
            try (FileChannel channel = FileChannel.open(file)) {
                return read(channel, offset, length);
            }
        });
    }

    /// Reopens only a large file for direct I/O. A small one may be the marker, which can be replaced by one of another
    /// length.
    byte[] readWhole(Path file, FileChannel opened, int size) throws IOException {
        return transfer(size, direct -> direct.read(file, 0, size), () -> read(opened, 0, size));
    }

    private static byte[] read(FileChannel channel, long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int count = channel.read(ByteBuffer.wrap(bytes, done, Math.min(SLICE_BYTES, length - done)), offset + done);
            if (count < 0) {
                throw new EOFException();
            }
            done += count;
        }
        return bytes;
    }

    /// Java hides errno, so direct I/O counts as unsupported whenever it fails and the same transfer through the page
    /// cache works.
    private <T> T transfer(int length, Direct<T> direct, DiskThreads.Job<T> cached) throws IOException {
        Exception failure = null;
        try (DirectTransfer transfer = tryDirect(length)) {
            if (transfer != null) {
                return direct.run(transfer);
            }
        } catch (NoSuchFileException | ClosedByInterruptException e) {
            throw e;
        } catch (IOException | UnsupportedOperationException e) {
            failure = e;
        }
        T result = cached.run();
        if (failure != null) {
            refusedAt = System.nanoTime();
            LOG.info("Direct I/O failed in {}, so the page cache is used: {}", root, failure.toString());
        }
        return result;
    }

    private @Nullable DirectTransfer tryDirect(int length) {
        return length >= DirectTransfer.LEAST_BYTES
                        && System.nanoTime() - refusedAt >= RETRY_DIRECT_AFTER.toNanos()
                        && suits.get()
                ? DirectTransfer.begin(opener)
                : null;
    }
}
