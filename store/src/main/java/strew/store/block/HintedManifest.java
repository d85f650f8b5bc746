package strew.store.block;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import strew.codec.ChunkSet;
import strew.codec.Fingerprint;
import strew.codec.Manifest;
import strew.codec.Sha256;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// A block's manifest as it is stored, with the chunks that have hints.
///
/// Those are the ends of each run that the write put into the block, and enough between them. A later write looks up
/// every chunk that it does not know, so it finds a run from either end, or from a batch that lies within it.
public record HintedManifest(Manifest manifest, ChunkSet hinted) {
    private static final int LINE_BYTES = Sha256.BYTES + Integer.BYTES;
    private static final int HINTED = Integer.MIN_VALUE;

    static final int MAX_BYTES = Manifest.MAX_CHUNKS * LINE_BYTES;

    /// The chunks to hint for a tenant that owns only some.
    ChunkSet hintedAmong(ChunkSet owned) {
        return ChunkSet.of(owned.stream()
                .filter(i -> hinted.contains(i)
                        || !owned.contains(i - 1)
                        || (i + 1 < manifest.size() && !owned.contains(i + 1))));
    }

    Stream<Fingerprint> fingerprints(ChunkSet chunks) {
        return chunks.stream().mapToObj(i -> manifest.chunks().get(i).fingerprint());
    }

    List<Long> prefixes(Pool pool, TenantId tenant, ChunkSet chunks) {
        return fingerprints(chunks).map(chunk -> pool.hintPrefix(tenant, chunk)).toList();
    }

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(manifest.size() * LINE_BYTES);
        for (int i = 0; i < manifest.size(); i++) {
            Manifest.Chunk chunk = manifest.chunks().get(i);
            chunk.fingerprint().write(out);
            out.putInt(chunk.length() | (hinted.contains(i) ? HINTED : 0));
        }
        return out.array();
    }

    static HintedManifest decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        List<Manifest.Chunk> chunks = new ArrayList<>();
        IntStream.Builder hinted = IntStream.builder();
        while (in.remaining() >= LINE_BYTES) {
            Fingerprint fingerprint = Fingerprint.read(in);
            int length = in.getInt();
            if (length < 0) {
                hinted.add(chunks.size());
            }
            chunks.add(new Manifest.Chunk(fingerprint, length & ~HINTED));
        }
        return new HintedManifest(new Manifest(chunks), ChunkSet.of(hinted.build()));
    }
}
