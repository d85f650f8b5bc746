package strew.codec;

import java.nio.ByteBuffer;
import java.util.List;

/// The fingerprints and lengths of a block's chunks, from which the block has its identity.
public record Manifest(List<Chunk> chunks) {
    public static final int MAX_CHUNKS = 1024;

    /// One line of it.
    public record Chunk(Fingerprint fingerprint, int length) {}

    public Manifest {
        chunks = List.copyOf(chunks);
        if (chunks.isEmpty() || chunks.size() > MAX_CHUNKS) {
            throw new IllegalArgumentException("a block cannot have " + chunks.size() + " chunks");
        }
    }

    public int size() {
        return chunks.size();
    }

    /// The bytes of all the chunks.
    public int length() {
        return lengthOf(0, size());
    }

    public int lengthOf(int first, int count) {
        return chunks.subList(first, first + count).stream()
                .mapToInt(Chunk::length)
                .sum();
    }

    /// A block of one has its chunk's own fingerprint, and so is the same as that chunk.
    public Fingerprint fingerprint() {
        if (size() == 1) {
            return chunks.getFirst().fingerprint();
        }
        ByteBuffer list = ByteBuffer.allocate(size() * (Sha256.BYTES + Integer.BYTES));
        for (Chunk chunk : chunks) {
            chunk.fingerprint().write(list);
            list.putInt(chunk.length());
        }
        return Fingerprint.of(list.array(), 0, list.capacity());
    }
}
