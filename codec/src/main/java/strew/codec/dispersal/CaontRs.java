package strew.codec.dispersal;

import java.security.MessageDigest;
import java.util.random.RandomGenerator;
import strew.codec.BadSharesException;
import strew.codec.Secret;
import strew.codec.Threshold;
import strew.codec.dispersal.Hash.Domain;

/// CDStore's CAONT-RS (Li et al., 2015). `H` is SHA-256, or in the first version of [KeyedCaontRs] its HMAC
/// under the chunk's secret.
///
/// ```
/// h = H(0x01 ‖ header ‖ SHA-256(payload))
/// Y = frame ⊕ AES-256-CTR(h)
/// t = h ⊕ H(0x02 ‖ Y)
/// ```
final class CaontRs extends PackageScheme {
    CaontRs(String name, Threshold threshold, boolean keyed) {
        super(name, threshold, Traits.ofPackage(threshold, keyed, true), KEY_BYTES, MIN_SHARE_BYTES);
    }

    @Override
    void pack(Secret secret, Payload payload, RandomGenerator random, Stripe stripe) {
        int tail = stripe.length() - KEY_BYTES;
        Hash hash = hash(secret);
        byte[] key = hash.keyFor(Domain.CAONT_KEY, payload);
        try (var stream = new Keystream(key)) {
            Frame.mask(payload, stream, stripe, 0, tail);
        }
        stripe.write(tail, hash.maskTail(stripe, key));
    }

    @Override
    Payload unpack(Secret secret, Stripe stripe) throws BadSharesException {
        int tail = stripe.length() - KEY_BYTES;
        Hash hash = hash(secret);
        byte[] key = hash.maskTail(stripe, stripe.read(tail, KEY_BYTES));
        Payload payload;
        try (var stream = new Keystream(key)) {
            payload = Frame.unmask(stream, stripe, 0, tail, 0);
        }
        Payload hashed = payload.withFingerprint(payload.fingerprint());
        if (!MessageDigest.isEqual(key, hash.keyFor(Domain.CAONT_KEY, hashed))) {
            throw Frame.damaged();
        }
        return hashed;
    }

    private Hash hash(Secret secret) {
        return traits().keyed() ? Hash.keyed(secret) : Hash.plain();
    }
}
