package strew.keyservice.abe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static strew.keyservice.abe.Groups.G1_BYTES;
import static strew.keyservice.abe.Groups.G2_BYTES;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.bls.BLS12_381G2Point;
import org.bouncycastle.crypto.bls.Fp12Element;
import org.bouncycastle.math.ec.ECPoint;
import strew.keyservice.formula.Formula;
import strew.keyservice.frame.Envelope;
import strew.keyservice.frame.UnreadableException;

/// A header of a formula and its points, and a message under AES-GCM. Points are decoded on demand, because a reader
/// needs few of them. The tag covers them all.
final class Ciphertext {
    private static final byte[] KEY_LABEL = "strew abe message 1".getBytes(UTF_8);
    private static final int TAG_BYTES = 16;

    private final Formula formula;
    private final List<String> leaves;
    private final int[] uses;
    private final int rootAt;
    private final int leavesAt;
    private final byte[] header;
    private final byte[] sealed;

    private Ciphertext(ByteBuffer body) {
        formula = FormulaBytes.read(body);
        leaves = formula.leaves();
        uses = uses(leaves);
        rootAt = body.position();
        leavesAt = Math.toIntExact(rootAt + (Ints.max(uses) + 2L) * G2_BYTES);
        header = Envelope.take(body.rewind(), leavesAt + (long) leaves.size() * G1_BYTES);
        sealed = Envelope.take(body, Math.max(TAG_BYTES, body.remaining()));
    }

    static Ciphertext decode(byte[] bytes) {
        return Envelope.CIPHERTEXT.read(bytes, Ciphertext::new);
    }

    /// For each leaf, how many earlier leaves name its attribute.
    static int[] uses(List<String> leaves) {
        Map<String, Integer> seen = new HashMap<>();
        int[] uses = new int[leaves.size()];
        for (int i = 0; i < uses.length; i++) {
            uses[i] = seen.merge(leaves.get(i), 1, Integer::sum) - 1;
        }
        return uses;
    }

    static byte[] header(Formula formula, BLS12_381G2Point root, List<BLS12_381G2Point> masks, List<ECPoint> leaves) {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        FormulaBytes.write(formula, out);
        out.write(Groups.bytes(root));
        masks.forEach(point -> out.write(Groups.bytes(point)));
        leaves.forEach(point -> out.write(Groups.bytes(point)));
        return out.toByteArray();
    }

    static byte[] seal(byte[] header, Fp12Element secret, byte[] message, byte[] context) {
        return Envelope.CIPHERTEXT.wrap(
                Bytes.concat(header, gcm(Cipher.ENCRYPT_MODE, secret, header, context, message)));
    }

    byte[] open(Fp12Element secret, byte[] context) {
        return gcm(Cipher.DECRYPT_MODE, secret, header, context, sealed);
    }

    Formula formula() {
        return formula;
    }

    String attribute(int leaf) {
        return leaves.get(leaf);
    }

    int use(int leaf) {
        return uses[leaf];
    }

    BLS12_381G2Point root() {
        return Groups.inG2(slice(rootAt, G2_BYTES));
    }

    BLS12_381G2Point mask(int use) {
        return Groups.inG2(slice(rootAt + (1 + use) * G2_BYTES, G2_BYTES));
    }

    /// Not yet checked to be in G1.
    ECPoint leaf(int leaf) {
        return Groups.onCurve(slice(leavesAt + leaf * G1_BYTES, G1_BYTES));
    }

    private byte[] slice(int at, int length) {
        return Arrays.copyOfRange(header, at, at + length);
    }

    private static byte[] gcm(int mode, Fp12Element secret, byte[] header, byte[] context, byte[] input) {
        // The key depends on the header and the context, and serves one message, so the nonce can be fixed.
        byte[] key = Hashing.hmacSha256(KEY_LABEL)
                .newHasher()
                .putBytes(Groups.bytes(secret))
                .putBytes(Hashing.sha256().hashBytes(header).asBytes())
                .putBytes(context)
                .hash()
                .asBytes();
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(8 * TAG_BYTES, new byte[12]));
            return cipher.doFinal(input);
        } catch (AEADBadTagException _) {
            throw new UnreadableException(
                    "The policy ciphertext does not open: it was altered, or made for another place or store.");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot run AES-256-GCM.", e);
        }
    }
}
