package strew.store.journal.log;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/// Brings a zstd frame up to one of a few sizes, so that a blob's length says little of the names in it.
final class Padding {
    private static final int SKIPPABLE_FRAME = 0x184D2A50;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final int LEAST_STEP = 4096;

    private Padding() {}

    /// Appends a frame that zstd skips. Above 16 KiB there are four sizes to each doubling.
    ///
    /// @param least the length to pad from, if the frame is shorter
    static byte[] pad(byte[] frame, int least) {
        int needed = Math.max(frame.length, least) + HEADER_BYTES;
        int step = Math.max(LEAST_STEP, Integer.highestOneBit(needed) / 4);
        int length = Math.ceilDiv(needed, step) * step;
        return ByteBuffer.allocate(length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(frame)
                .putInt(SKIPPABLE_FRAME)
                .putInt(length - frame.length - HEADER_BYTES)
                .array();
    }
}
