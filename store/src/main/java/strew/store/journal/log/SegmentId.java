package strew.store.journal.log;

/// Identifies one segment, by its position and its content.
///
/// @param hash the SHA-256 of its sealed bytes, in hex
/// @param transaction the number of the last transaction in it or before it
public record SegmentId(Position position, String hash, long transaction) {
    public static final SegmentId START = new SegmentId(Position.START, "", 0);
}
