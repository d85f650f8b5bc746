package strew.cloud.directory;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;

/// One large transfer with direct I/O. Filling the page cache costs more than coding the bytes, and a backup would push
/// the catalog out of it.
final class DirectTransfer implements AutoCloseable {
    static final int LEAST_BYTES = 256 * 1024;
    static final int BUFFER_BYTES = 1 << 20;
    static final int MOST_AT_ONCE = 16;

    private static final OpenOption DIRECT = directOption();
    private static final int BLOCK_BYTES = 4096;

    /// Other file systems refuse direct I/O, emulate it, or need another alignment.
    private static final Set<String> FILE_SYSTEMS = Set.of("ext4", "xfs");

    private static final Semaphore SLOTS = new Semaphore(MOST_AT_ONCE);
    private static final Deque<ByteBuffer> IDLE = new ConcurrentLinkedDeque<>();

    /// Opens a file as [FileChannel#open] does.
    interface Opener {
        FileChannel open(Path file, OpenOption... options) throws IOException;
    }

    private final ByteBuffer buffer;
    private final Opener opener;

    private DirectTransfer(ByteBuffer buffer, Opener opener) {
        this.opener = opener;
        this.buffer = buffer;
    }

    /// Whether the file system under a directory is known to do direct I/O well.
    static boolean suits(Path directory) {
        try {
            FileStore disk = Files.getFileStore(directory);
            return FILE_SYSTEMS.contains(disk.type()) && disk.getBlockSize() == BLOCK_BYTES;
        } catch (IOException _) {
            return false;
        }
    }

    /// Returns null if no buffer is free. It does not wait, since a hung disk may hold them all.
    static @Nullable DirectTransfer begin(Opener opener) {
        if (!SLOTS.tryAcquire()) {
            return null;
        }
        try {
            ByteBuffer idle = IDLE.pollFirst();
            return new DirectTransfer(
                    idle != null
                            ? idle
                            : Arena.ofAuto().allocate(BUFFER_BYTES, BLOCK_BYTES).asByteBuffer(),
                    opener);
        } catch (OutOfMemoryError _) {
            SLOTS.release();
            return null;
        }
    }

    /// Makes a new file, and forces it to the disk.
    void write(Path file, BlobContent content) throws IOException {
        try (FileChannel channel = opener.open(file, CREATE_NEW, WRITE, DIRECT)) {
            buffer.clear();
            for (byte[] piece : content.pieces()) {
                for (int at = 0; at < piece.length; ) {
                    int count = Math.min(buffer.remaining(), piece.length - at);
                    buffer.put(piece, at, count);
                    at += count;
                    if (!buffer.hasRemaining()) {
                        drain(channel);
                    }
                }
            }
            // Pads with zeros, since the reused buffer may hold another cloud's share, which must not reach this disk.
            buffer.put(new byte[inBlocks(buffer.position()) - buffer.position()]);
            drain(channel);
            channel.truncate(content.length()).force(true);
        }
    }

    private void drain(FileChannel channel) throws IOException {
        for (buffer.flip(); buffer.hasRemaining(); ) {
            channel.write(buffer);
        }
        buffer.clear();
    }

    /// @throws EOFException if the file ends before the range does
    byte[] read(Path file, long offset, int length) throws IOException {
        try (FileChannel channel = opener.open(file, READ, DIRECT)) {
            byte[] bytes = new byte[length];
            for (int done = 0; done < length; ) {
                int skipped = (int) ((offset + done) % BLOCK_BYTES);
                buffer.clear().limit(inBlocks(skipped + Math.min(length - done, BUFFER_BYTES - skipped)));
                int count = Math.min(channel.read(buffer, offset + done - skipped) - skipped, length - done);
                if (count <= 0) {
                    throw new EOFException();
                }
                buffer.get(skipped, bytes, done, count);
                done += count;
            }
            return bytes;
        }
    }

    /// By reflection, since javac's warning about that class cannot be turned off.
    private static OpenOption directOption() {
        try {
            return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JVM lacks the jdk.unsupported module.", e);
        }
    }

    private static int inBlocks(int bytes) {
        return Math.ceilDiv(bytes, BLOCK_BYTES) * BLOCK_BYTES;
    }

    @Override
    public void close() {
        IDLE.addFirst(buffer);
        SLOTS.release();
    }
}
