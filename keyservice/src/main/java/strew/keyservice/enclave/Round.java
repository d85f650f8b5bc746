package strew.keyservice.enclave;

import static strew.keyservice.KeySource.BYTES;
import static strew.keyservice.enclave.Wire.HEAD_BYTES;
import static strew.keyservice.enclave.Wire.TAG_BYTES;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;
import strew.keyservice.Link;

/// A channel's batches under one blinded key: counter mode, then a MAC. For one thread at a time.
final class Round {
    private static final int BLOCK_BYTES = 16;
    private static final int BLOCKS_PER_KEY = 2 * BYTES / BLOCK_BYTES;
    private static final byte[] NOTHING = {};

    final HashCode secretId;
    private final Link link;
    private final byte[] nonce;
    private final long number;
    private final SecretKey maskKey;
    private final Cipher masks = Cipher.getInstance("AES/CTR/NoPadding");
    private final Gcm tags;
    private long nextCounter;

    Round(Link link, byte[] nonce, long number, SecretKey maskKey, SecretKey tagKey, HashCode secretId)
            throws GeneralSecurityException {
        this.link = link;
        this.nonce = nonce;
        this.number = number;
        this.maskKey = maskKey;
        this.tags = new Gcm(tagKey);
        this.secretId = secretId;
    }

    /// Fills a range of `keys` from the same range of `requests`.
    void exchange(byte[] requests, byte[] keys, int from, int length) throws IOException, GeneralSecurityException {
        // The counter advances even if the message fails, so that no mask is used twice.
        long counter = nextCounter;
        nextCounter += length / BYTES;
        byte[] block = ByteBuffer.allocate(BLOCK_BYTES)
                .putLong(Long.BYTES, counter * BLOCKS_PER_KEY)
                .array();
        masks.init(Cipher.ENCRYPT_MODE, maskKey, new IvParameterSpec(block));

        ByteBuffer message = Wire.message(Wire.KEYS, nonce.length + 2 * Long.BYTES + length + TAG_BYTES)
                .put(nonce)
                .putLong(number)
                .putLong(counter);
        masks.update(ByteBuffer.wrap(requests, from, length), message);
        byte[] answer = link.exchange(tags.seal(counter, message, NOTHING));

        ByteBuffer body = Wire.body(answer, Wire.KEYS, length + TAG_BYTES, length + TAG_BYTES);
        tags.open(counter, body.position(HEAD_BYTES + length));
        masks.doFinal(answer, HEAD_BYTES, length, keys, from);
    }
}
