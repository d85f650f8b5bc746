package strew.codec;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import strew.codec.dispersal.Payload;

/// Chunks that are compressed, keyed and dispersed as one. A thinned block lacks the bytes of some, and keeps its
/// manifest. The bytes must not change while it is in use.
///
/// Its payload is the chunks that it holds, the fingerprints of the others, and then all the lengths. So a reader
/// works out the manifest in one pass of SHA-256. A block of one is its chunk alone.
public final class Block {
    private static final int ABSENT = Integer.MIN_VALUE;

    private final Manifest manifest;
    private final ChunkSet held;
    private final byte[] bytes;
    /// Where each chunk begins in `bytes`, and where the last ends. An absent one takes no room.
    private final int[] offsets;

    private Block(Manifest manifest, ChunkSet held, byte[] bytes, int offset) {
        this.manifest = manifest;
        this.held = held;
        this.bytes = bytes;
        this.offsets = new int[manifest.size() + 1];
        offsets[0] = offset;
        for (int i = 0; i < manifest.size(); i++) {
            offsets[i + 1] =
                    offsets[i] + (held.contains(i) ? manifest.chunks().get(i).length() : 0);
        }
    }

    /// A view of one chunk.
    public static Block of(Fingerprint fingerprint, byte[] bytes, int offset, int length) {
        return new Block(new Manifest(List.of(new Manifest.Chunk(fingerprint, length))), ChunkSet.FIRST, bytes, offset);
    }

    /// Takes over an array that begins with the chunks. That saves a copy if it has [#tableLength] bytes to spare.
    public static Block of(Manifest manifest, byte[] bytes) {
        return withTable(manifest, ChunkSet.range(0, manifest.size()), bytes);
    }

    /// What follows the chunks in the payload.
    public static int tableLength(int chunks, int absent) {
        return chunks == 1 ? 0 : chunks * Integer.BYTES + absent * Sha256.BYTES;
    }

    private static Block withTable(Manifest manifest, ChunkSet held, byte[] bytes) {
        int data = held.stream().map(i -> manifest.chunks().get(i).length()).sum();
        int table = tableLength(manifest.size(), manifest.size() - held.size());
        byte[] payload = bytes.length < data + table ? Arrays.copyOf(bytes, data + table) : bytes;
        if (table > 0) {
            ByteBuffer out = ByteBuffer.wrap(payload, data, table);
            for (int i = 0; i < manifest.size(); i++) {
                if (!held.contains(i)) {
                    manifest.chunks().get(i).fingerprint().write(out);
                }
            }
            for (int i = 0; i < manifest.size(); i++) {
                out.putInt(manifest.chunks().get(i).length() | (held.contains(i) ? 0 : ABSENT));
            }
        }
        return new Block(manifest, held, payload, 0);
    }

    /// Hashes a payload's chunks. The caller then compares the manifest with the one that it expects.
    static Block parse(Payload payload, int chunks) throws BadSharesException {
        if (chunks == 1) {
            return of(payload.fingerprint(), payload.array(), payload.offset(), payload.length());
        }
        int lengthsAt = payload.length() - chunks * Integer.BYTES;
        if (lengthsAt < 0) {
            throw malformed();
        }
        ByteBuffer in = ByteBuffer.wrap(payload.array()).slice(payload.offset(), payload.length());
        int[] lengths = new int[chunks];
        in.position(lengthsAt).asIntBuffer().get(lengths);
        long data = Arrays.stream(lengths)
                .filter(length -> length >= 0)
                .asLongStream()
                .sum();
        long absent = Arrays.stream(lengths).filter(length -> length < 0).count();
        if (data + absent * Sha256.BYTES != lengthsAt) {
            throw malformed();
        }
        in.position((int) data);
        List<Manifest.Chunk> found = new ArrayList<>(chunks);
        int at = payload.offset();
        for (int length : lengths) {
            found.add(new Manifest.Chunk(
                    length < 0 ? Fingerprint.read(in) : Fingerprint.of(payload.array(), at, length), length & ~ABSENT));
            at += Math.max(0, length);
        }
        ChunkSet held = ChunkSet.of(IntStream.range(0, chunks).filter(i -> lengths[i] >= 0));
        return new Block(new Manifest(found), held, payload.array(), payload.offset());
    }

    private static BadSharesException malformed() {
        return new BadSharesException("the shares do not hold a block of that many chunks");
    }

    Payload payload() {
        int length = length() + tableLength(manifest.size(), manifest.size() - held.size());
        Payload payload = Payload.of(Payload.Encoding.RAW, bytes, offsets[0], length);
        return manifest.size() == 1 ? payload.withFingerprint(manifest.fingerprint()) : payload;
    }

    public Manifest manifest() {
        return manifest;
    }

    public ChunkSet held() {
        return held;
    }

    /// The bytes of the chunks that it holds.
    public int length() {
        return offsets[manifest.size()] - offsets[0];
    }

    /// A view of a run of chunks, which it must hold.
    public ByteBuffer slice(int first, int count) {
        require(ChunkSet.range(first, count));
        return ByteBuffer.wrap(bytes).slice(offsets[first], offsets[first + count] - offsets[first]);
    }

    /// The bytes of a block of one, which may be its own array.
    public byte[] toChunk() {
        return length() == bytes.length ? bytes : Arrays.copyOfRange(bytes, offsets[0], offsets[1]);
    }

    /// A copy with only some of the chunks that it holds.
    public Block thinnedTo(ChunkSet kept) {
        require(kept);
        int length = kept.stream().map(i -> offsets[i + 1] - offsets[i]).sum();
        ByteBuffer out = ByteBuffer.allocate(length + tableLength(manifest.size(), manifest.size() - kept.size()));
        kept.stream().forEach(i -> out.put(bytes, offsets[i], offsets[i + 1] - offsets[i]));
        return withTable(manifest, kept, out.array());
    }

    private void require(ChunkSet wanted) {
        if (wanted.isEmpty() || !held.containsAll(wanted)) {
            throw new IllegalArgumentException("the block does not hold those chunks");
        }
    }
}
