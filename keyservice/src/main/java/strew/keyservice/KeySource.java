package strew.keyservice;

import java.io.IOException;

/// Turns the hash of a chunk's fingerprint into its key, under a deduplication secret that only the source holds.
///
/// Equal requests give equal keys, which is what lets equal chunks deduplicate. Safe for many threads.
public interface KeySource extends AutoCloseable {
    /// The length of one request and of one key.
    int BYTES = 32;

    /// For [#keysFor], when no tenant asks.
    long NO_TENANT = 0;

    /// Answers a batch. Requests and keys are laid end to end, in the same order.
    ///
    /// @throws IOException if the source cannot answer now
    byte[] keys(byte[] requests) throws IOException;

    /// The same keys, for one tenant. A cache gives it only those that it has asked for before, since a quick answer
    /// would show that another tenant has the chunk.
    default byte[] keysFor(long tenant, byte[] requests) throws IOException {
        return keys(requests);
    }

    /// Whether a key depends on the rest of its batch, so that each batch must be one whole segment.
    default boolean keysSegments() {
        return false;
    }

    @Override
    default void close() {}
}
