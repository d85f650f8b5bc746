package strew.store.pack;

/// One copy of a block, as the index stores it. [ChunkLocator] joins it to its pack.
///
/// @param ordinal its place in the pack's table
record Copy(PackId pack, int ordinal, int offset, int length, Holding holding) {
    Copy with(Holding other) {
        return new Copy(pack, ordinal, offset, length, other);
    }
}
