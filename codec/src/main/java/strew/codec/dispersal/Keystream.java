package strew.codec.dispersal;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import javax.crypto.Cipher;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/// A stream cipher with no nonce, so a key must only ever mask one message. For one thread, and to be closed once.
final class Keystream implements AutoCloseable {
    /// Both take 256-bit keys, and count blocks from 0.
    enum Algorithm {
        AES("AES/CTR/NoPadding", "AES", 16),
        CHACHA("ChaCha20", "ChaCha20", 64);

        private final String transformation;
        private final String keyType;
        private final int blockBytes;

        Algorithm(String transformation, String keyType, int blockBytes) {
            this.transformation = transformation;
            this.keyType = keyType;
            this.blockBytes = blockBytes;
        }

        private AlgorithmParameterSpec startingAt(int block) {
            return switch (this) {
                case AES ->
                    new IvParameterSpec(
                            ByteBuffer.allocate(16).putInt(12, block).array());
                case CHACHA -> new ChaCha20ParameterSpec(new byte[12], block);
            };
        }
    }

    /// The JIT uses the CPU's counter mode only after thousands of calls. A few long ones stay ten times slower.
    static final int MAX_CALL_BYTES = 8 << 10;

    // A cipher is slow to look up and cannot be cloned, so all threads share a few.
    private static final int MAX_IDLE = 2 * Runtime.getRuntime().availableProcessors();
    private static final BlockingQueue<Cipher> IDLE_AES = new ArrayBlockingQueue<>(MAX_IDLE);
    private static final BlockingQueue<Cipher> IDLE_CHACHA = new ArrayBlockingQueue<>(MAX_IDLE);

    private final BlockingQueue<Cipher> home;
    private final Cipher cipher;

    /// AES-256-CTR from its start.
    Keystream(byte[] key) {
        this(Algorithm.AES, key, 0);
    }

    /// From byte `position` of the stream.
    Keystream(Algorithm algorithm, byte[] key, int position) {
        home = algorithm == Algorithm.AES ? IDLE_AES : IDLE_CHACHA;
        try {
            Cipher idle = home.poll();
            cipher = idle != null ? idle : Cipher.getInstance(algorithm.transformation);
            // Both directions are the same XOR, but the JDK's ChaCha20 will not encrypt twice running with one key.
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    new SecretKeySpec(key, algorithm.keyType),
                    algorithm.startingAt(position / algorithm.blockBytes));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no " + algorithm.transformation, e);
        }
        int skipped = position % algorithm.blockBytes;
        if (skipped > 0) {
            xor(new byte[skipped], 0, new byte[skipped], 0, skipped);
        }
    }

    /// Writes the input XOR the stream's next `length` bytes.
    void xor(byte[] in, int inOffset, byte[] out, int outOffset, int length) {
        for (int done = 0; done < length; done += MAX_CALL_BYTES) {
            update(in, inOffset + done, out, outOffset + done, Math.min(MAX_CALL_BYTES, length - done));
        }
    }

    private void update(byte[] in, int inOffset, byte[] out, int outOffset, int length) {
        try {
            if (cipher.update(in, inOffset, length, out, outOffset) != length) {
                throw new IllegalStateException("this JVM's " + cipher.getAlgorithm() + " holds back partial blocks");
            }
        } catch (ShortBufferException e) {
            throw new IllegalArgumentException("the output is too short", e);
        }
    }

    @Override
    public void close() {
        var _ = home.offer(cipher);
    }
}
