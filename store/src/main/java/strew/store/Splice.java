package strew.store;

import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import strew.codec.Fingerprint;

/// A draft that is put together, in order, from new bytes and from chunks that the store has.
public interface Splice extends Draft {
    /// A chunk whose bytes the writer has proved that they hold.
    record Proven(Fingerprint fingerprint, int length) {}

    /// Reads a stream to its end, and chunks it as the pool does.
    void write(InputStream bytes, long expectedSize) throws IOException;

    /// Takes a range of an object, which must stay open until the draft is closed. Fails with `CONFLICT` unless the
    /// range is of whole chunks.
    ///
    /// @param labels is given each of those chunks' long labels, and refuses by throwing
    void copy(OpenObject base, long offset, long length, Consumer<byte[]> labels);

    /// Which of these chunks a write can deduplicate against now.
    BitSet holds(List<Proven> chunks);

    /// Appends chunks without their bytes, or fails with `CONFLICT` unless the store holds them all for this writer.
    void skip(List<Proven> chunks);
}
