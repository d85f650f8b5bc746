package strew.codec.dispersal;

import java.security.MessageDigest;
import javax.crypto.Mac;
import strew.codec.Fingerprint;
import strew.codec.Secret;
import strew.codec.Sha256;

/// SHA-256, or its HMAC under a chunk's secret. For one thread, and for any number of messages in turn.
abstract class Hash {
    /// A message's first byte. A chunk has the same secret in every pool, so no two schemes may derive the same key.
    enum Domain {
        CAONT_KEY(1),
        TAIL(2),
        RIVEST_KEY(3),
        REED_BASIC_KEY(4),
        REED_ENHANCED_KEY(5),
        REED_PACKAGE(6),
        STUB_FIRST_HALF(7),
        STUB_SECOND_HALF(8),
        AES_KEY(9),
        CHACHA_KEY(10),
        TAG(11),
        WRITER_KEY(12),
        SEED(13),
        STREAM_KEY(14),
        MASK_KEY(15),
        MASK(16),
        CANARY(17);

        private final byte code;

        Domain(int code) {
            this.code = (byte) code;
        }
    }

    abstract void add(byte[] bytes, int offset, int length);

    abstract void add(Fingerprint fingerprint);

    abstract byte[] finish();

    final byte[] of(Domain domain, byte[] bytes, int offset, int length) {
        begin(domain);
        add(bytes, offset, length);
        return finish();
    }

    /// Of the parts end to end.
    final byte[] of(Domain domain, byte[]... parts) {
        begin(domain);
        for (byte[] part : parts) {
            add(part, 0, part.length);
        }
        return finish();
    }

    /// A key for this payload alone. Another compression of the same chunk gets another, and so its own keystream.
    final byte[] keyFor(Domain domain, Payload payload) {
        begin(domain);
        add(Frame.header(payload), 0, Frame.HEADER_BYTES);
        add(payload.fingerprint());
        return finish();
    }

    /// `value` XOR the hash of all but the stripe's last 32 bytes. It turns a package's key into its tail, and back.
    final byte[] maskTail(Stripe stripe, byte[] value) {
        begin(Domain.TAIL);
        stripe.visit(0, stripe.length() - Sha256.BYTES, (buffer, at, _, count) -> add(buffer, at, count));
        return xor(finish(), value);
    }

    private void begin(Domain domain) {
        add(new byte[] {domain.code}, 0, 1);
    }

    /// Changes and gives `hash`.
    static byte[] xor(byte[] hash, byte[] value) {
        for (int i = 0; i < hash.length; i++) {
            hash[i] ^= value[i];
        }
        return hash;
    }

    static Hash plain() {
        MessageDigest digest = Sha256.newDigest();
        return new Hash() {
            @Override
            void add(byte[] bytes, int offset, int length) {
                digest.update(bytes, offset, length);
            }

            @Override
            void add(Fingerprint fingerprint) {
                fingerprint.feed(digest);
            }

            @Override
            byte[] finish() {
                return digest.digest();
            }
        };
    }

    static Hash keyed(Secret secret) {
        Mac mac = secret.newMac();
        return new Hash() {
            @Override
            void add(byte[] bytes, int offset, int length) {
                mac.update(bytes, offset, length);
            }

            @Override
            void add(Fingerprint fingerprint) {
                fingerprint.feed(mac);
            }

            @Override
            byte[] finish() {
                return mac.doFinal();
            }
        };
    }
}
