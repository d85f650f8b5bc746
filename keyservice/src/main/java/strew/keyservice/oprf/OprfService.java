package strew.keyservice.oprf;

import static strew.keyservice.RefusedException.Reason.MALFORMED;
import static strew.keyservice.RefusedException.Reason.OVER_RATE;

import com.google.common.base.Ticker;
import com.google.common.primitives.Bytes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bouncycastle.math.ec.ECPoint;
import strew.keyservice.KeyService;
import strew.keyservice.Rate;
import strew.keyservice.RefusedException;

/// Multiplies blinded elements by its key, and proves that it did.
///
/// A message is the version and the elements. An answer is the version, as many elements, and one proof.
public final class OprfService implements KeyService {
    /// Enough for 2 GB a second at one key a segment.
    public static final Rate DEFAULT_RATE = new Rate(2_000, 20_000);

    static final byte VERSION = 1;
    /// Keeps one message's work to tens of milliseconds.
    static final int MAX_BATCH = 64;

    private static final String KEY_INFO = "strew chunk keys 1";

    private final ServerKey key;
    private final Rate rate;
    private final Ticker clock;
    /// Bounded by the host's roster.
    private final Map<String, TokenBucket> buckets = new ConcurrentHashMap<>();

    public OprfService(byte[] seed, Rate rate) {
        this(seed, rate, Ticker.systemTicker());
    }

    OprfService(byte[] seed, Rate rate, Ticker clock) {
        this.key = ServerKey.derive(seed, KEY_INFO);
        this.rate = rate;
        this.clock = clock;
    }

    /// What an [OprfKeySource] checks the answers against.
    public byte[] publicKey() {
        return Suite.encode(key.publicKey());
    }

    @Override
    public byte[] answer(String gateway, byte[] message) throws RefusedException {
        int count = count(message);
        if (!buckets.computeIfAbsent(gateway, _ -> new TokenBucket(rate, clock)).take(count)) {
            throw new RefusedException(
                    OVER_RATE,
                    "Gateway %s is over its rate of %d keys a second and %d at once."
                            .formatted(gateway, rate.perSecond(), rate.burst()));
        }
        List<ECPoint> blinded;
        try {
            blinded = Suite.decode(message, 1, count);
        } catch (IllegalArgumentException _) {
            throw new RefusedException(MALFORMED, "An OPRF message holds something that is not a point of P-256.");
        }
        List<ECPoint> evaluated = blinded.stream().map(key::evaluate).toList();
        Proof proof = Proof.generate(key, blinded, evaluated, Suite.randomScalar());
        return Bytes.concat(new byte[] {VERSION}, Suite.encode(evaluated), proof.encode());
    }

    private static int count(byte[] message) throws RefusedException {
        if (message.length > 0 && message[0] != VERSION) {
            throw new RefusedException(
                    MALFORMED,
                    "An OPRF message has version %d, and this key server knows only %d: upgrade it."
                            .formatted(Byte.toUnsignedInt(message[0]), VERSION));
        }
        int count = message.length / Suite.ELEMENT_BYTES;
        if (count < 1 || count > MAX_BATCH || message.length != 1 + count * Suite.ELEMENT_BYTES) {
            throw new RefusedException(
                    MALFORMED, "An OPRF message must hold from 1 to %d whole elements.".formatted(MAX_BATCH));
        }
        return count;
    }

    /// A gateway learns nothing here that gives further keys, so only its rate limiter needs removing.
    @Override
    public void revoke(String gateway) {
        buckets.remove(gateway);
    }

    @Override
    public String describe() {
        return "The OPRF (RFC 9497, P256-SHA256, verifiable) sees no request or key, "
                + "and its secret has no hardware protection.";
    }

    @Override
    public void close() {}
}
