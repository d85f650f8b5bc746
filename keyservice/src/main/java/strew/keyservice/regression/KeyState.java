package strew.keyservice.regression;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.random.RandomGenerator;
import org.bouncycastle.crypto.engines.RSABlindedEngine;
import org.bouncycastle.crypto.params.RSAKeyParameters;
import org.jspecify.annotations.Nullable;
import strew.keyservice.frame.Envelope;

/// One state in a chain: a secret number below the RSA modulus.
public final class KeyState {
    static final int BITS = 3072;
    static final int BYTES = BITS / 8;

    private final byte[] number;

    private KeyState(byte[] number) {
        // RSA leaves 0 and 1 as they are, so winding them would shut nobody out.
        checkArgument(new BigInteger(1, number).bitLength() > 1, "a key state cannot be 0 or 1");
        this.number = number;
    }

    /// Starts a chain. Its top bit is clear, so it is below the modulus of any [Winder] that is generated later.
    public static KeyState first(RandomGenerator random) {
        byte[] number = new byte[BYTES];
        random.nextBytes(number);
        number[0] &= 0x7F;
        return new KeyState(number);
    }

    /// Reads what [#encode()] wrote.
    ///
    /// @throws strew.keyservice.frame.UnreadableException if the bytes are not a key state
    public static KeyState decode(byte[] bytes) {
        return Envelope.KEY_STATE.read(bytes, body -> new KeyState(Envelope.take(body, BYTES)));
    }

    public byte[] encode() {
        return Envelope.KEY_STATE.wrap(number);
    }

    /// 32 bytes that say nothing of the state, or of the key for another purpose.
    public byte[] key(String purpose) {
        return Hashing.hmacSha256(number)
                .hashString("strew key state 1 " + purpose, UTF_8)
                .asBytes();
    }

    /// This state raised to the key's exponent.
    KeyState raise(RSAKeyParameters key) {
        checkArgument(
                new BigInteger(1, number).compareTo(key.getModulus().subtract(BigInteger.ONE)) < 0,
                "This key state belongs to another winding key.");
        RSABlindedEngine rsa = new RSABlindedEngine();
        // "Encrypting" with either key gives output of the modulus's full length.
        rsa.init(true, key);
        return new KeyState(rsa.processBlock(number, 0, BYTES));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyState state && MessageDigest.isEqual(number, state.number);
    }

    @Override
    public int hashCode() {
        return ByteBuffer.wrap(key("hash code")).getInt();
    }

    @Override
    public String toString() {
        return "KeyState[secret]";
    }
}
