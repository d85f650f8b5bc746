package strew.codec.dispersal;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import strew.codec.BadSharesException;
import strew.codec.Secret;
import strew.codec.Threshold;
import strew.codec.dispersal.Hash.Domain;

/// The default scheme: CAONT-RS under the chunk's secret `s`, in its second version. `G` is [GcmHash].
///
/// ```
/// w = HMAC(s, 0x0c ‖ the tenant's key)
/// h = the first 16 bytes of HMAC(s, 0x0d ‖ w ‖ header ‖ G(w, payload))
/// Y = frame ⊕ AES-256-CTR(HMAC(s, 0x0e ‖ h))
/// m = HMAC(s, 0x10 ‖ G(HMAC(s, 0x0f), Y) ‖ heads)
/// t = (h ⊕ the first 16 bytes of m) ‖ the first 16 bytes of HMAC(s, 0x11 ‖ m ‖ h)
/// ```
///
/// `heads` is the start of each data share. `G` is linear, so without them k − 1 shares and `s` might give `G(Y)`.
/// A reader needs no tenant's key, and checks the end of `t` before it decrypts. docs/security.md has the argument.
final class KeyedCaontRs extends PackageScheme {
    private static final int SEED_BYTES = 16;
    private static final int HEAD_BYTES = 32;

    private final byte[] tenantKey;
    private final CaontRs firstVersion;

    KeyedCaontRs(String name, Threshold threshold) {
        this(new CaontRs(name, threshold, true), new byte[0]);
    }

    private KeyedCaontRs(CaontRs firstVersion, byte[] tenantKey) {
        super(firstVersion, KEY_BYTES, MIN_SHARE_BYTES);
        this.firstVersion = firstVersion;
        this.tenantKey = tenantKey;
    }

    @Override
    public Scheme forTenant(byte[] key) {
        return new KeyedCaontRs(firstVersion, key.clone());
    }

    @Override
    void pack(Secret secret, Payload payload, RandomGenerator random, Stripe stripe) {
        int tail = stripe.length() - KEY_BYTES;
        Hash hash = Hash.keyed(secret);
        byte[] writer = hash.of(Domain.WRITER_KEY, tenantKey);
        byte[] seed = start(hash.of(Domain.SEED, writer, Frame.header(payload), GcmHash.of(writer, payload)));
        try (var stream = keystream(hash, seed)) {
            Frame.mask(payload, stream, stripe, 0, tail);
        }
        byte[] mask = mask(hash, stripe);
        stripe.write(tail, Hash.xor(start(mask), seed));
        stripe.write(tail + SEED_BYTES, start(hash.of(Domain.CANARY, mask, seed)));
    }

    @Override
    Payload unpack(Secret secret, Stripe stripe) throws BadSharesException {
        Hash hash = Hash.keyed(secret);
        byte[] seed = seedOf(hash, stripe);
        if (seed == null) {
            // No byte tells the version: it would show a cloud where a share begins.
            return firstVersion.unpack(secret, stripe);
        }
        try (var stream = keystream(hash, seed)) {
            return Frame.unmask(stream, stripe, 0, stripe.length() - KEY_BYTES, 0);
        }
    }

    /// Null unless the canary is right.
    private byte @Nullable [] seedOf(Hash hash, Stripe stripe) {
        int tail = stripe.length() - KEY_BYTES;
        byte[] mask = mask(hash, stripe);
        byte[] seed = Hash.xor(start(mask), stripe.read(tail, SEED_BYTES));
        byte[] canary = stripe.read(tail + SEED_BYTES, SEED_BYTES);
        return MessageDigest.isEqual(canary, start(hash.of(Domain.CANARY, mask, seed))) ? seed : null;
    }

    private static byte[] start(byte[] mac) {
        return Arrays.copyOf(mac, SEED_BYTES);
    }

    private static Keystream keystream(Hash hash, byte[] seed) {
        return new Keystream(hash.of(Domain.STREAM_KEY, seed));
    }

    private byte[] mask(Hash hash, Stripe stripe) {
        int tail = stripe.length() - KEY_BYTES;
        byte[][] parts = new byte[1 + threshold().k()][];
        parts[0] = GcmHash.of(hash.of(Domain.MASK_KEY), stripe, 0, tail);
        for (int share = 0; share < threshold().k(); share++) {
            int start = share * stripe.pieceLength();
            parts[1 + share] = stripe.read(start, Math.min(HEAD_BYTES, tail - start));
        }
        return hash.of(Domain.MASK, parts);
    }
}
