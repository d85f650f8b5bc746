package strew.codec.chunking;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Objects;
import javax.crypto.Mac;
import strew.codec.Secret;

/// Cuts where the Rabin fingerprint of the last 48 bytes ends in enough ones: their remainder, as a polynomial over
/// GF(2), by an irreducible one that the seed picks. Chunks are from a quarter to twice the average, which at 8 KiB
/// gives CDStore's 2, 8 and 16 KiB.
///
/// Any change to the cuts stops new data from deduplicating against what is stored.
final class Rabin implements Chunker {
    private static final int WINDOW = 48;

    /// A prime, which keeps the test for irreducibility short, and small enough to shift a byte in.
    private static final int DEGREE = 53;

    private static final long X = 0b10;

    /// Indexed by the byte that a shift pushes past the degree: the value that removes it and adds its remainder.
    private final long[] reductions = new long[256];

    /// Indexed by the byte that has just left the window: what it still adds to the fingerprint.
    private final long[] departures = new long[256];

    private final int averageLength;

    Rabin(int averageLength, byte[] seed) {
        Chunkers.checkLength(averageLength);
        Chunkers.checkSeed(seed);
        this.averageLength = averageLength;
        long modulus = irreducible(Secret.of(seed).newMac());
        for (int value = 0; value < 256; value++) {
            reductions[value] = ((long) value << DEGREE) ^ shift(value, DEGREE, modulus);
            departures[value] = shift(value, WINDOW * Byte.SIZE, modulus);
        }
    }

    @Override
    public int maxLength() {
        return 2 * averageLength;
    }

    @Override
    public int cut(byte[] data, int from, int to) {
        Objects.checkFromToIndex(from, to, data.length);
        int end = from + Math.min(to - from, maxLength());
        int first = from + averageLength / 4;
        if (end <= first) {
            return end - from;
        }
        long mask = averageLength - 1L;
        long fingerprint = 0;
        for (int i = first - WINDOW; i < first; i++) {
            fingerprint = append(fingerprint, data[i] & 0xFF);
        }
        for (int i = first; i < end; i++) {
            if ((fingerprint & mask) == mask) {
                return i - from;
            }
            fingerprint = append(fingerprint, (data[i] & 0xFF) ^ departures[data[i - WINDOW] & 0xFF]);
        }
        return end - from;
    }

    /// `fingerprint · x⁸ + term`. The look-up comes last, since each step has to wait for it.
    private long append(long fingerprint, long term) {
        return ((fingerprint << Byte.SIZE) ^ term) ^ reductions[(int) (fingerprint >>> (DEGREE - Byte.SIZE))];
    }

    /// About one candidate in 27 passes.
    private static long irreducible(Mac mac) {
        for (int attempt = 0; ; attempt++) {
            mac.update("strew rabin polynomial".getBytes(US_ASCII));
            byte[] drawn = mac.doFinal(
                    ByteBuffer.allocate(Integer.BYTES).putInt(attempt).array());
            long candidate = (ByteBuffer.wrap(drawn).getLong() >>> (Long.SIZE - DEGREE)) | (1L << DEGREE) | 1;
            // If x^(2^53) = x, its factors are distinct and of degree 1 or 53. Two of degree 1 cannot make up 53.
            long power = X;
            for (int i = 0; i < DEGREE; i++) {
                power = square(power, candidate);
            }
            if (power == X) {
                return candidate;
            }
        }
    }

    private static long square(long value, long modulus) {
        long product = 0;
        for (int bit = DEGREE - 1; bit >= 0; bit--) {
            product = shift(product, 1, modulus) ^ (((value >>> bit) & 1) * value);
        }
        return product;
    }

    /// `value · x^bits`, modulo the polynomial.
    private static long shift(long value, int bits, long modulus) {
        long shifted = value;
        for (int i = 0; i < bits; i++) {
            shifted = (shifted << 1) ^ ((shifted >>> (DEGREE - 1)) * modulus);
        }
        return shifted;
    }
}
