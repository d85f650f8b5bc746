package strew.codec.chunking;

import java.util.Objects;

/// Keeps a tar's headers out of its files' chunks, and cuts all else as another chunker does.
///
/// A header holds a time, so it changes when its file does not, and would spoil the chunk around it. Headers
/// are recognised at any offset, since an upload's part may begin anywhere. A run of them is one chunk, and no
/// chunk but a stream's last is cut shorter than a header for their sake, which bounds what false ones can
/// cost.
final class TarAware implements Chunker {
    private final Chunker inner;
    private final int nearby;

    /// @param nearby how far to look for a header before asking `inner`, which would cut no sooner
    TarAware(Chunker inner, int nearby) {
        this.inner = inner;
        this.nearby = nearby;
    }

    /// With room to see the whole of a header that begins in the last bytes of the longest chunk.
    @Override
    public int maxLength() {
        return inner.maxLength() + TarHeader.BYTES;
    }

    @Override
    public int cut(byte[] data, int from, int to) {
        Objects.checkFromToIndex(from, to, data.length);
        int end = from + Math.min(to - from, maxLength());
        if (TarHeader.standsAt(data, from, end)) {
            return headers(data, from, end) - from;
        }
        int first = from + TarHeader.BYTES;
        int header = TarHeader.find(data, first, from + nearby, end);
        if (header >= 0) {
            return header - from;
        }
        int length = inner.cut(data, from, end);
        header = TarHeader.find(data, Math.max(first, from + nearby), from + length, end);
        return header >= 0 ? header - from : length;
    }

    @Override
    public boolean isHeader(byte[] data, int from, int to) {
        return TarHeader.standsAt(data, from, to);
    }

    /// Gives the end of a run of headers, each with the long names and extended attributes that follow it.
    private static int headers(byte[] data, int from, int end) {
        int at = from;
        do {
            long next = at + TarHeader.BYTES + TarHeader.extensionBytes(data, at);
            at = next <= end ? (int) next : at + TarHeader.BYTES;
        } while (TarHeader.standsAt(data, at, end));
        return at;
    }
}
