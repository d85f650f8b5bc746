package strew.codec.dispersal;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/// A keyed hash that is several times as fast as SHA-256: the AES-256-GCM tag of a message, with a zero nonce.
///
/// Whoever has the key, or two hashes under one key, can make messages collide. So a hash must only be fed to an HMAC.
/// The message is encrypted and the result thrown away, since the JDK copies associated data and hashes it slowly.
final class GcmHash {
    private static final int BYTES = 16;
    private static final GCMParameterSpec NONCE = new GCMParameterSpec(BYTES * Byte.SIZE, new byte[12]);
    private static final SecretKeySpec NO_KEY = new SecretKeySpec(new byte[BYTES], "AES");
    private static final BlockingQueue<GcmHash> IDLE =
            new ArrayBlockingQueue<>(2 * Runtime.getRuntime().availableProcessors());

    private final Cipher cipher;
    private final byte[] scratch = new byte[Keystream.MAX_CALL_BYTES + 2 * BYTES];

    private GcmHash() throws GeneralSecurityException {
        cipher = Cipher.getInstance("AES/GCM/NoPadding");
    }

    static byte[] of(byte[] key, Payload payload) {
        return of(key, Stripe.over(payload.array()), payload.offset(), payload.length());
    }

    static byte[] of(byte[] key, Stripe stripe, int from, int length) {
        try {
            GcmHash idle = IDLE.poll();
            GcmHash hash = idle != null ? idle : new GcmHash();
            hash.cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), NONCE);
            stripe.visit(from, length, (buffer, at, _, count) -> hash.add(buffer, at, count));
            int end = hash.cipher.doFinal(hash.scratch, 0);
            byte[] tag = Arrays.copyOfRange(hash.scratch, end - BYTES, end);
            // The JDK will not encrypt twice running with one key and nonce.
            hash.cipher.init(Cipher.ENCRYPT_MODE, NO_KEY, NONCE);
            var _ = IDLE.offer(hash);
            return tag;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no AES-GCM", e);
        }
    }

    private void add(byte[] bytes, int offset, int length) {
        try {
            for (int done = 0; done < length; done += Keystream.MAX_CALL_BYTES) {
                cipher.update(bytes, offset + done, Math.min(Keystream.MAX_CALL_BYTES, length - done), scratch);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM's AES-GCM holds back more than a block", e);
        }
    }
}
