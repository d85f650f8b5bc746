package strew.keyservice.abe;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.bouncycastle.crypto.bls.BLS12_381G2Point;
import org.bouncycastle.crypto.bls.BLS12_381Pairing;
import org.bouncycastle.crypto.bls.Fp12Element;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECPoint;
import strew.keyservice.abe.Sharing.Term;
import strew.keyservice.frame.Envelope;

/// One user's secret key for a set of attributes. Safe to share between threads.
public final class UserKey {
    final BLS12_381G2Point tie;
    final ECPoint root;
    final ImmutableSortedMap<String, ECPoint> parts;

    UserKey(BLS12_381G2Point tie, ECPoint root, Map<String, ECPoint> parts) {
        this.tie = tie;
        this.root = root;
        this.parts = ImmutableSortedMap.copyOf(parts);
    }

    /// Reads what [#encode()] wrote.
    ///
    /// @throws strew.keyservice.frame.UnreadableException if the bytes are not a user key
    public static UserKey decode(byte[] bytes) {
        return Envelope.USER_KEY.read(bytes, body -> {
            BLS12_381G2Point tie = Groups.inG2(Envelope.take(body, Groups.G2_BYTES));
            ECPoint root = point(body);
            Map<String, ECPoint> parts = new HashMap<>();
            for (long left = Integer.toUnsignedLong(body.getInt()); left > 0; left--) {
                ECPoint earlier = parts.put(FormulaBytes.readName(body).name(), point(body));
                checkArgument(earlier == null, "it holds an attribute twice");
            }
            return new UserKey(tie, root, parts);
        });
    }

    public byte[] encode() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.write(Groups.bytes(tie));
        out.write(Groups.bytes(root));
        out.writeInt(parts.size());
        parts.forEach((name, point) -> {
            FormulaBytes.writeName(name, out);
            out.write(Groups.bytes(point));
        });
        return Envelope.USER_KEY.wrap(out.toByteArray());
    }

    /// In NFC, and sorted.
    public Set<String> attributes() {
        return parts.keySet();
    }

    /// The message, or nothing if this key's attributes do not satisfy the ciphertext's formula.
    ///
    /// @throws strew.keyservice.frame.UnreadableException if the bytes are damaged, or if they admit this key
    ///     but were made with another context or by another authority
    public Optional<byte[]> decrypt(byte[] ciphertext, byte[] context) {
        Ciphertext decoded = Ciphertext.decode(ciphertext);
        List<Term> terms = Sharing.join(decoded.formula(), attributes());
        return terms.isEmpty() ? Optional.empty() : Optional.of(decoded.open(agree(decoded, terms), context));
    }

    /// Runs the pairings on these leaves, whether or not they satisfy the formula. The masks cancel against this key's
    /// parts, and if the shares add up, they cancel the carrier in its root.
    Fp12Element agree(Ciphertext ciphertext, List<Term> terms) {
        List<ECPoint> left = new ArrayList<>();
        List<BLS12_381G2Point> right = new ArrayList<>();
        try {
            left.add(root);
            right.add(ciphertext.root());
            left.add(Groups.inG1(sum(terms, ciphertext::leaf)).negate());
            right.add(tie);
            terms.stream()
                    .collect(groupingBy(term -> ciphertext.use(term.leaf())))
                    .forEach((use, same) -> {
                        left.add(sum(same, leaf -> part(ciphertext.attribute(leaf))));
                        right.add(ciphertext.mask(use));
                    });
        } catch (IllegalArgumentException e) {
            throw Envelope.CIPHERTEXT.damaged(String.valueOf(e.getMessage()));
        }
        return BLS12_381Pairing.multiPair(left.toArray(ECPoint[]::new), right.toArray(BLS12_381G2Point[]::new));
    }

    @Override
    public String toString() {
        return "UserKey[secret]";
    }

    private ECPoint part(String attribute) {
        return requireNonNull(parts.get(attribute));
    }

    private static ECPoint sum(List<Term> terms, IntFunction<ECPoint> points) {
        return ECAlgorithms.sumOfMultiplies(
                terms.stream().map(term -> points.apply(term.leaf())).toArray(ECPoint[]::new),
                terms.stream().map(Term::weight).toArray(BigInteger[]::new));
    }

    private static ECPoint point(ByteBuffer body) {
        return Groups.inG1(Groups.onCurve(Envelope.take(body, Groups.G1_BYTES)));
    }
}
