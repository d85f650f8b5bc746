package strew.gateway.s3.encryption;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.checksum.Digester;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.S3Request;

/// The key that a request brings. Each write derives its own from it and a random salt, so no two share a keystream,
/// or a chunk.
///
/// A seal is the base64 of a version byte, the salt, and the checksums under AES-GCM. Decrypting it verifies the key.
final class CustomerKey {
    private static final int KEY_BYTES = 32;
    private static final int SALT_BYTES = 16;
    private static final int BLOCK = 16;
    private static final byte VERSION = 1;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] key;

    private CustomerKey(byte[] key) {
        this.key = key;
    }

    /// Reads the three headers that begin with `prefix`, or gives null if none is there.
    static @Nullable CustomerKey of(S3Request request, String prefix, boolean confidential) {
        String algorithm = request.header(prefix + "-customer-algorithm");
        String text = request.header(prefix + "-customer-key");
        String md5 = request.header(prefix + "-customer-key-md5");
        if (algorithm == null && text == null && md5 == null) {
            return null;
        }
        if (!confidential) {
            throw S3Error.INVALID_REQUEST.because("A customer's key may be sent only over HTTPS, or from loopback.");
        }
        if (algorithm == null || text == null || md5 == null) {
            throw S3Error.INVALID_ARGUMENT.because("A customer's key needs three headers: algorithm, key and key-MD5.");
        }
        if (!algorithm.equals("AES256")) {
            throw S3Error.INVALID_ENCRYPTION_ALGORITHM_ERROR.because("A customer's key's algorithm must be AES256.");
        }
        byte[] bytes = Checksum.decode(text, KEY_BYTES);
        if (bytes == null) {
            throw S3Error.INVALID_ARGUMENT.because("A customer's key must be the base64 of " + KEY_BYTES + " bytes.");
        }
        var key = new CustomerKey(bytes);
        if (!key.md5().equals(md5)) {
            throw S3Error.INVALID_ARGUMENT.because("The customer's key does not match its MD5.");
        }
        return key;
    }

    String md5() {
        Digester md5 = Digester.of("MD5");
        md5.update(key, 0, key.length);
        return Base64.getEncoder().encodeToString(md5.finish());
    }

    Derived fresh() {
        byte[] salt = new byte[SALT_BYTES];
        RANDOM.nextBytes(salt);
        return new Derived(salt);
    }

    Derived derivedFor(String seal) {
        byte[] bytes = Base64.getDecoder().decode(seal);
        if (bytes[0] != VERSION) {
            throw S3Error.INTERNAL_ERROR.because("A newer strew encrypted this object: use that to read it.");
        }
        return new Derived(Arrays.copyOfRange(bytes, 1, 1 + SALT_BYTES));
    }

    Map<String, String> open(String seal, S3Error wrongKey) {
        byte[] bytes = Base64.getDecoder().decode(seal);
        try {
            byte[] text = derivedFor(seal)
                    .sealer(Cipher.DECRYPT_MODE)
                    .doFinal(bytes, 1 + SALT_BYTES, bytes.length - 1 - SALT_BYTES);
            return Splitter.on(' ')
                    .omitEmptyStrings()
                    .withKeyValueSeparator(':')
                    .split(new String(text, US_ASCII));
        } catch (AEADBadTagException _) {
            throw wrongKey.because("The object is encrypted with another key than the one given.");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /// The keys of one write.
    final class Derived {
        private final byte[] salt;

        private Derived(byte[] salt) {
            this.salt = salt;
        }

        /// May be called once, since its key and nonce are fixed.
        String seal(Map<String, String> checksums) {
            byte[] text =
                    Joiner.on(' ').withKeyValueSeparator(':').join(checksums).getBytes(US_ASCII);
            try {
                byte[] sealed = sealer(Cipher.ENCRYPT_MODE).doFinal(text);
                return Base64.getEncoder().encodeToString(Bytes.concat(new byte[] {VERSION}, salt, sealed));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException(e);
            }
        }

        /// Keyed, since the plain MD5 would let a holder of the store's keys confirm a guess at the content.
        String etag(String md5) {
            return HexFormat.of().formatHex(derive("etag" + md5), 0, BLOCK);
        }

        /// AES-CTR, from a byte's position.
        Cipher keystream(long position) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            byte[] counter = ByteBuffer.allocate(BLOCK)
                    .putLong(Long.BYTES, position / BLOCK)
                    .array();
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(derive("data"), "AES"), new IvParameterSpec(counter));
            cipher.update(new byte[(int) (position % BLOCK)]);
            return cipher;
        }

        private Cipher sealer(int mode) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(derive("seal"), "AES"), new GCMParameterSpec(128, new byte[12]));
            return cipher;
        }

        private byte[] derive(String purpose) {
            return Hashing.hmacSha256(key)
                    .hashBytes(Bytes.concat(salt, purpose.getBytes(US_ASCII)))
                    .asBytes();
        }
    }
}
