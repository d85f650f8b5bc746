package strew.keyservice.regression;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigInteger;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.bouncycastle.util.BigIntegers;
import strew.keyservice.frame.Envelope;

/// The public half of a [Winder]: steps a key state back.
public final class Unwinder {
    static final BigInteger EXPONENT = BigInteger.valueOf(65537);

    private final RSAKeyParameters key;

    Unwinder(BigInteger modulus) {
        checkArgument(modulus.bitLength() == KeyState.BITS, "its modulus does not have 3,072 bits");
        key = new RSAKeyParameters(false, modulus, EXPONENT);
    }

    /// Reads what [#encode()] wrote.
    ///
    /// @throws strew.keyservice.frame.UnreadableException if the bytes are not an unwinder
    public static Unwinder decode(byte[] bytes) {
        return Envelope.UNWINDER.read(
                bytes, body -> new Unwinder(new BigInteger(1, Envelope.take(body, KeyState.BYTES))));
    }

    public byte[] encode() {
        return Envelope.UNWINDER.wrap(BigIntegers.asUnsignedByteArray(KeyState.BYTES, key.getModulus()));
    }

    /// The state before this one. The caller counts the steps: going back past the first gives a meaningless state.
    public KeyState unwind(KeyState state) {
        return state.raise(key);
    }
}
