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
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;

/// Moves bytes between the heap and the files under one root.
final class Transfers {
    /// The JDK copies each read and write through a native buffer of its size, which the thread then keeps.
    private static final int SLICE_BYTES = 128 * 1024;

    /// Another disk may be mounted in its place.
    private static final Duration DISK_TRUST = Duration.ofSeconds(10);

    private final Supplier<Boolean> direct;

    Transfers(Path root) {
        direct = Suppliers.memoizeWithExpiration(() -> DirectTransfer.suits(root), DISK_TRUST);
    }

    /// Makes a new file, and forces it to the disk.
    void write(Path file, BlobContent content) throws IOException {
        try (DirectTransfer transfer = tryDirect(content.length())) {
            if (transfer != null) {
                transfer.write(file, content);
                return;
            }
        }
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
        try (DirectTransfer transfer = tryDirect(length)) {
            if (transfer != null) {
                return transfer.read(file, offset, length);
            }
        }
        try (FileChannel channel = FileChannel.open(file)) {
            return read(channel, offset, length);
        }
    }

    /// Only a large file is opened again. A small one may be the marker, which can be replaced by one of another
    /// length.
    byte[] readWhole(Path file, FileChannel opened, int size) throws IOException {
        try (DirectTransfer transfer = tryDirect(size)) {
            return transfer != null ? transfer.read(file, 0, size) : read(opened, 0, size);
        }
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

    private @Nullable DirectTransfer tryDirect(int length) {
        return length >= DirectTransfer.LEAST_BYTES && direct.get() ? DirectTransfer.begin() : null;
    }
}
