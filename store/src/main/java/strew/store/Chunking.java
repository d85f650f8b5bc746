package strew.store;

/// A pool's chunking parameters, for a client that must cut chunks at the same points.
///
/// @param seed in hexadecimal
/// @param findsProven whether a fingerprint alone identifies a chunk. Not so if the key source gives one key a segment
public record Chunking(String chunker, int chunkSize, String seed, boolean findsProven) {
    @Override
    public String toString() {
        return chunker + " at " + chunkSize;
    }
}
