package strew.codec.dispersal;

import java.util.Arrays;
import java.util.Objects;
import strew.codec.BadSharesException;
import strew.codec.Secret;
import strew.codec.Shares;
import strew.codec.Threshold;
import strew.codec.erasure.ReedSolomon;

/// What all schemes have in common: the code, and so repair.
abstract class BaseScheme implements Scheme {
    static final int KEY_BYTES = 32;

    final ReedSolomon code;

    private final String name;
    private final Traits traits;

    BaseScheme(String name, Threshold threshold, Traits traits) {
        this.name = name;
        this.code = new ReedSolomon(threshold);
        this.traits = traits;
    }

    /// With the name, the traits and the code of another.
    BaseScheme(BaseScheme like) {
        this.name = like.name;
        this.code = like.code;
        this.traits = like.traits;
    }

    /// The length of each share of a [Frame] that has this many bytes before its padding.
    abstract int shareLengthOfFrame(int frameLength);

    /// Rebuilds from at least k shares that are long enough for an empty payload.
    abstract Payload open(Secret secret, Shares shares) throws BadSharesException;

    /// Gives a range of the payload. An all-or-nothing transform has no shorter way than this.
    byte[] openRange(Secret secret, Shares shares, int from, int length) throws BadSharesException {
        Payload payload = open(secret, shares);
        int start = payload.offset() + Objects.checkFromIndexSize(from, length, payload.length());
        return Arrays.copyOfRange(payload.array(), start, start + length);
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final Threshold threshold() {
        return code.threshold();
    }

    @Override
    public final Traits traits() {
        return traits;
    }

    @Override
    public final int shareLength(int payloadLength) {
        if (payloadLength < 0) {
            throw new IllegalArgumentException("a payload's length cannot be " + payloadLength);
        }
        return shareLengthOfFrame(Math.addExact(payloadLength, Frame.HEADER_BYTES));
    }

    @Override
    public final Payload rebuild(Secret secret, Shares shares) throws BadSharesException {
        return open(secret, enough(shares));
    }

    @Override
    public final byte[] peek(Secret secret, Shares shares, int from, int length) throws BadSharesException {
        return openRange(secret, enough(shares), from, length);
    }

    @Override
    public final byte[] repair(Shares shares, int index) {
        return code.recover(shares, index);
    }

    private Shares enough(Shares shares) throws BadSharesException {
        if (!code.canRecover(shares)) {
            throw new BadSharesException("fewer than " + threshold().k() + " shares are present");
        }
        if (shares.length() < shareLength(0)) {
            throw Frame.damaged();
        }
        return shares;
    }

    /// Quicker than `new byte[count][length]`, which the compiler leaves to the runtime.
    static byte[][] arrays(int count, int length) {
        byte[][] arrays = new byte[count][];
        for (int i = 0; i < count; i++) {
            arrays[i] = new byte[length];
        }
        return arrays;
    }
}
