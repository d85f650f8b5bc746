package strew.jmh.compare;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.stream.IntStream;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import strew.codec.dispersal.Scheme;
import strew.codec.erasure.Field;

/// The work that a scheme cannot avoid, done straight with the JDK and the field's kernel: no framing, no checks and
/// no new buffers. Its speed is the scheme's bound.
final class Primitives {
    /// For one input.
    ///
    /// @param hashes passes of SHA-256
    /// @param ciphers passes of the cipher, each with a new key
    /// @param macs short HMACs
    /// @param draws keys or salts from `SecureRandom`
    /// @param tags passes of AES-GCM, each with a new key
    private record Counts(int hashes, int ciphers, int macs, int draws, int tags) {
        Counts(int hashes, int ciphers, int macs, int draws) {
            this(hashes, ciphers, macs, draws, 0);
        }
    }

    /// As in the schemes: longer calls are too few for the JIT to notice.
    private static final int CALL_BYTES = 8 << 10;

    private static final Counts NONE = new Counts(0, 0, 0, 0);

    private final MessageDigest digest = MessageDigest.getInstance("SHA-256");
    private final Mac mac = Mac.getInstance("HmacSHA256");
    private final Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
    private final byte[] scratch = new byte[CALL_BYTES + 32];
    private final SecureRandom seeds = new SecureRandom();
    private final byte[] key = new byte[32];
    private final boolean chacha;
    private final Cipher cipher;
    private final Counts encoding;
    private final Counts decoding;
    private final int randomShares;
    /// Whether the input reaches the shares by a plain copy.
    private final boolean copies;
    private final byte[][] spreading;
    private final byte[][] gathering;
    private final byte[][] masking;
    private final byte[][] shares;
    private final byte[] out;
    private int keyNumber;

    Primitives(Scheme scheme, int length) throws GeneralSecurityException {
        String name = scheme.name();
        int k = scheme.threshold().k();
        int n = scheme.threshold().n();
        chacha = name.equals("chacha-rs");
        cipher = Cipher.getInstance(chacha ? "ChaCha20" : "AES/CTR/NoPadding");
        encoding = encodingOf(name);
        decoding = decodingOf(name);
        randomShares = k - scheme.traits().dataShares();
        copies = name.equals("secure-raid") || name.equals("reed-solomon");
        boolean systematic = switch (name) {
            case "ssms", "shamir", "ramp", "ida" -> false;
            default -> true;
        };
        spreading = systematic ? rows(k, k, n) : rows(k, 256 - (n - randomShares), 256);
        gathering = systematic ? new byte[0][] : rows(k, 256 - (k - randomShares), 256);
        masking = systematic && randomShares > 0 ? rows(randomShares, randomShares, k) : new byte[0][];
        shares = new byte[n][Math.ceilDiv(length, k - randomShares)];
        out = new byte[length + k];
    }

    private static Counts encodingOf(String name) {
        return switch (name) {
            case "keyed-caont-rs" -> new Counts(0, 1, 6, 0, 2);
            case "caont-rs", "caont-rs-rivest" -> new Counts(2, 1, 0, 0);
            case "aont-rs" -> new Counts(1, 1, 0, 1);
            case "reed-basic" -> new Counts(2, 1, 3, 0);
            case "reed-enhanced" -> new Counts(2, 2, 3, 0);
            case "aes-rs", "chacha-rs" -> new Counts(0, 1, 1, 1);
            case "ssms" -> new Counts(0, 1, 0, 1);
            case "shamir", "ramp", "secure-raid", "ida", "reed-solomon" -> NONE;
            default -> throw new IllegalArgumentException("the primitives of " + name + " are not listed");
        };
    }

    private static Counts decodingOf(String name) {
        Counts encoding = encodingOf(name);
        return switch (name) {
            // The key is in the package, and the payload is not hashed to check it.
            case "keyed-caont-rs" -> new Counts(0, 1, 4, 0, 1);
            case "caont-rs-rivest" -> new Counts(1, 1, 0, 0);
            case "reed-basic", "reed-enhanced" -> new Counts(1, encoding.ciphers(), 2, 0);
            default -> new Counts(encoding.hashes(), encoding.ciphers(), encoding.macs(), 0);
        };
    }

    /// Weights from the first `inputs` points to a range of others.
    private static byte[][] rows(int inputs, int from, int to) {
        return Field.interpolation(
                IntStream.range(0, inputs).toArray(), IntStream.range(from, to).toArray());
    }

    byte[] encode(byte[] input) throws GeneralSecurityException {
        run(encoding, input);
        for (int i = 0; i < randomShares; i++) {
            seeds.nextBytes(key);
            crypt(input, shares[i].length, shares[i]);
        }
        add(masking, shares);
        add(spreading, shares);
        return out;
    }

    byte[] decode(byte[] input, byte[][] stored) throws GeneralSecurityException {
        run(decoding, input);
        add(masking, stored);
        add(gathering, stored);
        return out;
    }

    private void run(Counts counts, byte[] input) throws GeneralSecurityException {
        for (int i = 0; i < counts.draws(); i++) {
            seeds.nextBytes(key);
        }
        for (int i = 0; i < counts.macs(); i++) {
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            mac.update(key);
            mac.doFinal(key, 0);
        }
        for (int i = 0; i < counts.hashes(); i++) {
            digest.update(input);
            digest.digest(key, 0, key.length);
        }
        for (int i = 0; i < counts.ciphers(); i++) {
            crypt(input, input.length, out);
        }
        for (int i = 0; i < counts.tags(); i++) {
            tag(input);
        }
        if (copies) {
            System.arraycopy(input, 0, out, 0, input.length);
        }
    }

    private void crypt(byte[] input, int length, byte[] to) throws GeneralSecurityException {
        key[0] = (byte) keyNumber++;
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(key, chacha ? "ChaCha20" : "AES"),
                chacha ? new ChaCha20ParameterSpec(new byte[12], 0) : new IvParameterSpec(new byte[16]));
        for (int done = 0; done < length; done += CALL_BYTES) {
            cipher.update(input, done, Math.min(CALL_BYTES, length - done), to, done);
        }
    }

    private void tag(byte[] input) throws GeneralSecurityException {
        key[0] = (byte) keyNumber++;
        gcm.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, new byte[12]));
        for (int done = 0; done < input.length; done += CALL_BYTES) {
            gcm.update(input, done, Math.min(CALL_BYTES, input.length - done), scratch);
        }
        gcm.doFinal(scratch, 0);
    }

    private void add(byte[][] rows, byte[][] inputs) {
        for (byte[] row : rows) {
            Field.add(row, inputs, 0, out, 0, shares[0].length);
        }
    }
}
