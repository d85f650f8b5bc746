package strew.codec.chunking;

/// Decides where chunks end. It keeps no state between calls, so it is safe for many threads and many streams.
public interface Chunker {
    /// No chunk is longer than this.
    int maxLength();

    /// Gives the length of the chunk that starts at `from`, which is 0 only if the range is empty.
    ///
    /// The caller passes at least [#maxLength] bytes, unless the stream ends at `to`.
    int cut(byte[] data, int from, int to);

    /// Whether a chunk that it has cut is an archive's metadata, which changes more often than the files do.
    default boolean isHeader(byte[] data, int from, int to) {
        return false;
    }
}
