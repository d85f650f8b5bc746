package strew.keyservice.regression;

import static com.google.common.base.Preconditions.checkArgument;
import static java.math.BigInteger.ONE;
import static org.bouncycastle.util.BigIntegers.asUnsignedByteArray;
import static strew.keyservice.regression.Unwinder.EXPONENT;

import com.google.common.primitives.Bytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;
import org.bouncycastle.crypto.generators.RSAKeyPairGenerator;
import org.bouncycastle.crypto.params.RSAKeyGenerationParameters;
import org.bouncycastle.crypto.params.RSAPrivateCrtKeyParameters;
import strew.keyservice.frame.Envelope;

/// The RSA private key that steps a key state forward. One can serve many chains, and must serve nothing else.
public final class Winder {
    private static final int PRIME_BYTES = KeyState.BYTES / 2;
    private static final int PRIME_CERTAINTY_BITS = 128;

    private final RSAPrivateCrtKeyParameters key;
    private final Unwinder unwinder;

    private Winder(BigInteger p, BigInteger q) {
        BigInteger modulus = p.multiply(q);
        unwinder = new Unwinder(modulus);
        BigInteger totient = p.subtract(ONE).multiply(q.subtract(ONE));
        checkArgument(totient.gcd(EXPONENT).equals(ONE) && p.gcd(q).equals(ONE), "its factors make no RSA key");
        BigInteger d = EXPONENT.modInverse(totient);
        key = new RSAPrivateCrtKeyParameters(
                modulus, EXPONENT, d, p, q, d.mod(p.subtract(ONE)), d.mod(q.subtract(ONE)), q.modInverse(p));
    }

    /// Searches for two primes, which can take seconds.
    public static Winder generate(RandomGenerator random) {
        RSAKeyPairGenerator generator = new RSAKeyPairGenerator();
        generator.init(new RSAKeyGenerationParameters(EXPONENT, asSecure(random), KeyState.BITS, PRIME_CERTAINTY_BITS));
        var key = (RSAPrivateCrtKeyParameters) generator.generateKeyPair().getPrivate();
        return new Winder(key.getP(), key.getQ());
    }

    /// Reads what [#encode()] wrote.
    ///
    /// @throws strew.keyservice.frame.UnreadableException if the bytes are not a winder
    public static Winder decode(byte[] bytes) {
        return Envelope.WINDER.read(bytes, body -> new Winder(prime(body), prime(body)));
    }

    public byte[] encode() {
        return Envelope.WINDER.wrap(Bytes.concat(
                asUnsignedByteArray(PRIME_BYTES, key.getP()), asUnsignedByteArray(PRIME_BYTES, key.getQ())));
    }

    /// The state after this one. The library blinds the operation, and checks that the result unwinds.
    public KeyState wind(KeyState state) {
        return state.raise(key);
    }

    public Unwinder unwinder() {
        return unwinder;
    }

    @Override
    public String toString() {
        return "Winder[secret]";
    }

    private static BigInteger prime(ByteBuffer body) {
        return new BigInteger(1, Envelope.take(body, PRIME_BYTES));
    }

    /// Bouncy Castle asks for this type, and draws only through `nextBytes`.
    private static SecureRandom asSecure(RandomGenerator random) {
        return new SecureRandom() {
            @Override
            public void nextBytes(byte[] bytes) {
                random.nextBytes(bytes);
            }
        };
    }
}
