package strew.store.pack;

/// One copy of a block, in a live pack. Its shares have the same offset and length in each of the pack's blobs.
///
/// @param ordinal its place in the pack's table
public record Extent(Pack pack, int ordinal, int offset, int length, Holding holding) {
    public int end() {
        return offset + length;
    }
}
