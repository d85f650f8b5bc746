package strew.codec.deflate;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/// DEFLATE's order of bits, in which each byte's lowest comes first.
final class Bits {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Bits() {}

    /// At least 57 bits. The array must have eight bytes from the one that holds the first.
    static long peek(byte[] bytes, int bit) {
        return longAt(bytes, bit >>> 3) >>> (bit & 7);
    }

    static long longAt(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    static void putLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    static int low(long bits, int count) {
        return (int) bits & ((1 << count) - 1);
    }

    /// How many bytes it takes to hold so many bits.
    static int bytesFor(int bits) {
        return (bits + 7) >>> 3;
    }
}
