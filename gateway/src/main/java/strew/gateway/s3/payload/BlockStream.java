package strew.gateway.s3.payload;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/// A stream whose subclasses implement only reads into arrays.
abstract class BlockStream extends InputStream {
    /// Reads at least one byte, or gives -1 at the end. `length` is not 0.
    abstract int readSome(byte[] into, int offset, int length) throws IOException;

    @Override
    public final int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        return length == 0 ? 0 : readSome(into, offset, length);
    }

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return readSome(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
