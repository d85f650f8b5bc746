package strew.store.chunk;

import java.util.List;
import strew.codec.Fingerprint;
import strew.codec.Manifest;
import strew.keyservice.KeySource;
import strew.store.runtime.Host;

/// A chunk that has been hashed, and has no secret yet.
///
/// @param request what the key source is asked
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record HashedChunk(int length, Fingerprint fingerprint, byte[] request) {
    public static HashedChunk of(byte[] data, int offset, int length) {
        return of(length, Fingerprint.of(data, offset, length));
    }

    public static HashedChunk of(int length, Fingerprint fingerprint) {
        byte[] request = new byte[KeySource.BYTES];
        fingerprint.writeKeyRequest(request, 0);
        return new HashedChunk(length, fingerprint, request);
    }

    /// Its line in a manifest.
    public Manifest.Chunk line() {
        return new Manifest.Chunk(fingerprint, length);
    }

    /// Chunk i is `data` from `bounds[i]` up to `bounds[i + 1]`.
    public static List<HashedChunk> all(Host host, byte[] data, int[] bounds) {
        HashedChunk[] pieces = new HashedChunk[bounds.length - 1];
        host.compute(pieces.length, i -> pieces[i] = of(data, bounds[i], bounds[i + 1] - bounds[i]));
        return List.of(pieces);
    }
}
