package strew.codec.erasure;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.Objects;
import java.util.stream.IntStream;
import strew.codec.Shares;
import strew.codec.Threshold;

/// Reads shares as polynomials of degree below k, one for each byte position, of which share `i` holds the values at
/// `i`. From any k shares, it gives the values at some fixed points.
public final class Interpolator {
    /// At most 4 KiB each. An outage needs one; a search for a corrupt share passes through a few.
    private static final int MAX_CACHED_MATRICES = 256;

    /// The polynomials through k shares.
    public static final class Curve {
        private final byte[][] weights;
        private final byte[][] inputs;
        private final int offset;

        private Curve(byte[][] weights, byte[][] inputs, int offset) {
            this.weights = weights;
            this.inputs = inputs;
            this.offset = offset;
        }

        /// Writes the values at point number `target`, for `length` byte positions from `from`.
        public void evaluate(int target, int from, byte[] out, int at, int length) {
            Field.combine(weights[target], inputs, offset + from, out, at, length);
        }
    }

    private final Threshold threshold;
    private final LoadingCache<Long, byte[][]> matrices;

    public Interpolator(Threshold threshold, int[] points) {
        int[] targets = points.clone();
        this.threshold = threshold;
        this.matrices = Caffeine.newBuilder()
                .maximumSize(MAX_CACHED_MATRICES)
                .executor(Runnable::run)
                .build(chosen -> Field.interpolation(
                        IntStream.range(0, Long.SIZE)
                                .filter(i -> (chosen >>> i & 1) != 0)
                                .toArray(),
                        targets));
    }

    /// Through the first k shares present.
    ///
    /// @throws IllegalArgumentException if there are fewer
    public Curve through(Shares shares) {
        return through(shares, present(shares));
    }

    /// Through the first k of the shares whose bits are set.
    Curve through(Shares shares, long usable) {
        if (Long.bitCount(usable) < threshold.k()) {
            throw new IllegalArgumentException(
                    "it takes %d shares, but got %d".formatted(threshold.k(), Long.bitCount(usable)));
        }
        byte[][] inputs = new byte[threshold.k()][];
        long rest = usable;
        for (int i = 0; i < inputs.length; i++, rest &= rest - 1) {
            inputs[i] = Objects.requireNonNull(shares.buffer(Long.numberOfTrailingZeros(rest)));
        }
        return new Curve(matrices.get(usable & ~rest), inputs, shares.offset());
    }

    /// Bit `i` is set if share `i` is present.
    long present(Shares shares) {
        checkCount(shares.count());
        long present = 0;
        for (int i = 0; i < shares.count(); i++) {
            present |= shares.buffer(i) == null ? 0 : 1L << i;
        }
        return present;
    }

    void checkCount(int count) {
        if (count != threshold.n()) {
            throw new IllegalArgumentException("expected places for " + threshold.n() + " shares, not " + count);
        }
    }
}
