package strew.gateway.s3.checksum;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.zip.Checksum;

/// CRC-64/NVME, which the JDK lacks.
///
/// It divides by a multiple of the polynomial, which leaves the remainder as it is. The multiple has only twelve terms,
/// all of them whole words apart, so a word of the message costs eleven XORs and no look-up. Only the last few
/// kilobytes go through a table.
final class Crc64Nvme implements Checksum {
    static final long POLYNOMIAL = Long.reverse(0xad93d23594c93659L);

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long[] TABLE =
            LongStream.range(0, 256).map(Crc64Nvme::shiftOutAByte).toArray();
    private static final long FIRST_WORD = firstWord();

    /// The multiple's degree, in bytes.
    private static final int SPAN = 357 * Long.BYTES;

    private static final int MOST_WAITING = 16 * 1024;

    /// The quotient's last `SPAN` bytes, and then the message's that wait to be divided.
    private byte[] buffer = new byte[SPAN];

    private int end;

    Crc64Nvme() {
        reset();
    }

    @Override
    public void update(int value) {
        update(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void update(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, SPAN + MOST_WAITING - end);
            if (end + count > buffer.length) {
                buffer = Arrays.copyOf(buffer, Math.min(SPAN + MOST_WAITING, 2 * (end + count)));
            }
            System.arraycopy(bytes, offset + done, buffer, end, count);
            done += count;
            end += count;
            if (end == SPAN + MOST_WAITING) {
                fold(buffer, buffer, end);
                System.arraycopy(buffer, MOST_WAITING, buffer, 0, SPAN);
                end = SPAN;
            }
        }
    }

    @Override
    public long getValue() {
        // Folding into another array undoes the division, and leaves what remains of the message.
        byte[] quotient = new byte[2 * SPAN];
        System.arraycopy(buffer, 0, quotient, SPAN, SPAN);
        byte[] remainder = new byte[2 * SPAN];
        fold(quotient, remainder, remainder.length);
        return ~lookUp(lookUp(0, remainder, remainder.length), buffer, end);
    }

    @Override
    public void reset() {
        Arrays.fill(buffer, 0, SPAN, (byte) 0);
        LONGS.set(buffer, SPAN - Long.BYTES, FIRST_WORD);
        end = SPAN;
    }

    /// A register that starts as all ones is an empty one that has read this word.
    private static long firstWord() {
        long word = -1;
        for (int bit = 0; bit < Long.SIZE; bit++) {
            word = word < 0 ? (word ^ POLYNOMIAL) << 1 | 1 : word << 1;
        }
        return word;
    }

    /// Adds to each word the words at the multiple's other terms.
    private static void fold(byte[] in, byte[] out, int to) {
        for (int at = SPAN; at < to; at += Long.BYTES) {
            long word = (long) LONGS.get(in, at)
                    ^ (long) LONGS.get(in, at - 50 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 69 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 92 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 129 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 142 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 156 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 270 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 311 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 345 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - 349 * Long.BYTES)
                    ^ (long) LONGS.get(in, at - SPAN);
            LONGS.set(out, at, word);
        }
    }

    private static long lookUp(long register, byte[] bytes, int to) {
        long crc = register;
        for (int at = SPAN; at < to; at++) {
            crc = (crc >>> 8) ^ TABLE[(int) (crc ^ bytes[at]) & 0xff];
        }
        return crc;
    }

    private static long shiftOutAByte(long register) {
        long crc = register;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            crc = (crc >>> 1) ^ (-(crc & 1) & POLYNOMIAL);
        }
        return crc;
    }
}
