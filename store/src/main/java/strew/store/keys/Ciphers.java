package strew.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/// The JDK's ciphers, for keys that are each used on one message or are made for wrapping.
final class Ciphers {
    static final int TAG_BYTES = 16;

    private Ciphers() {}

    /// A 32-byte key for one purpose.
    static byte[] derive(byte[] key, String purpose, byte[] context) {
        return Hashing.hmacSha256(key)
                .hashBytes(Bytes.concat(purpose.getBytes(UTF_8), new byte[1], context))
                .asBytes();
    }

    /// AES-GCM with a nonce of zeros, which is safe only because each key is used for only one message.
    static Cipher oneTimeGcm(int mode, byte[] key) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BYTES * 8, new byte[12]));
        return cipher;
    }
}
