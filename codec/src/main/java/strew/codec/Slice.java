package strew.codec;

/// A run of one block's chunks.
public record Slice(ChunkRef block, int first, int count) {
    public Slice {
        if (first < 0 || count < 1 || count > block.chunks() - first) {
            throw new IllegalArgumentException("a slice lies outside its block");
        }
    }

    public static Slice whole(ChunkRef block) {
        return new Slice(block, 0, block.chunks());
    }

    public ChunkSet chunks() {
        return ChunkSet.range(first, count);
    }
}
