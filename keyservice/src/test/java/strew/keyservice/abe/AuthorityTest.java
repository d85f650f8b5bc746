package strew.keyservice.abe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.keyservice.formula.Formula.parse;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.bouncycastle.crypto.bls.BLS12_381G1;
import org.bouncycastle.crypto.bls.BLS12_381G2;
import org.bouncycastle.crypto.bls.BLS12_381G2Point;
import org.bouncycastle.math.ec.ECPoint;
import org.junit.jupiter.api.Test;
import strew.keyservice.formula.Formula;
import strew.keyservice.formula.Formulas;
import strew.keyservice.frame.Envelope;
import strew.keyservice.frame.UnreadableException;

class AuthorityTest {
    static final Authority AUTHORITY = Authority.fromSeed("a seed of thirty-two bytes .....".getBytes(UTF_8));
    static final byte[] MESSAGE = "a key state".getBytes(UTF_8);
    static final byte[] CONTEXT = "a bucket".getBytes(UTF_8);
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "é");

    private final Random random = new Random(1);

    @Property(seed = "1", tries = 25)
    void aKeyOpensExactlyWhatItsAttributesSatisfy(@ForAll long seed) {
        var random = new Random(seed);
        Formula formula = Formulas.random(random, NAMES, 2);
        Set<String> held = Formulas.someOf(random, NAMES);
        UserKey key = UserKey.decode(AUTHORITY.issue(held, random).encode());
        Optional<byte[]> opened = key.decrypt(AUTHORITY.encrypt(formula, MESSAGE, CONTEXT, random), CONTEXT);
        assertThat(opened.orElse(null)).isEqualTo(formula.admits(held) ? MESSAGE : null);
    }

    @Test
    void fiveHundredUsers() {
        Formula users =
                parse(IntStream.range(0, 500).mapToObj(i -> "user:u" + i).collect(joining(" or ")));
        byte[] ciphertext = AUTHORITY.encrypt(users, MESSAGE, CONTEXT, random);
        assertThat(key("user:u499").decrypt(ciphertext, CONTEXT)).hasValue(MESSAGE);
        assertThat(key("user:u500").decrypt(ciphertext, CONTEXT)).isEmpty();
    }

    @Test
    void keysHoldTheirAttributesInNfcAndAreNotPrinted() {
        UserKey key = key("e" + Character.toString(0x301), "é");
        assertThat(key.attributes()).containsExactly("é");
        assertThat(key.decrypt(AUTHORITY.encrypt(parse("é"), new byte[0], new byte[0], random), new byte[0]))
                .hasValue(new byte[0]);
        assertThat(key).hasToString("UserKey[secret]");
    }

    @Test
    void frozenAnswers() throws IOException {
        Properties frozen = new Properties();
        try (InputStream in =
                Resources.getResource(getClass(), "frozen.properties").openStream()) {
            frozen.load(in);
        }
        byte[] key = HexFormat.of().parseHex(frozen.getProperty("key"));
        byte[] ciphertext = HexFormat.of().parseHex(frozen.getProperty("ciphertext"));
        assertThat(UserKey.decode(key).decrypt(ciphertext, CONTEXT)).hasValue(MESSAGE);
        assertThat(key("a", "c", "é").encode()).isEqualTo(key);
        assertThat(AUTHORITY.encrypt(parse("é and (d or a) and 2 of (a, b, c)"), MESSAGE, CONTEXT, random))
                .isEqualTo(ciphertext);
    }

    @Test
    void tablesAgreeWithTheLibrarysMultiplication() {
        BigInteger last = Groups.ORDER.subtract(BigInteger.ONE);
        for (BigInteger k : List.of(BigInteger.ZERO, BigInteger.valueOf(32), last, Groups.scalar(random))) {
            assertThat(FixedBase.g1(k))
                    .isEqualTo(BLS12_381G1.getGenerator(Groups.CURVE).multiply(k));
            assertThat(FixedBase.g2(k)).isEqualTo(BLS12_381G2.getGenerator().multiply(k));
        }
    }

    @Test
    void whatCouldNotBeReadIsNotWritten() {
        Formula deep = parse("a");
        for (int level = 0; level < 64; level++) {
            deep = new Formula.Threshold(1, List.of(deep));
        }
        assertThat(key("a").decrypt(AUTHORITY.encrypt(deep, MESSAGE, CONTEXT, random), CONTEXT))
                .hasValue(MESSAGE);
        for (Formula bad : List.of(new Formula.Threshold(1, List.of(deep)), Formula.attribute("a".repeat(4097)))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> AUTHORITY.encrypt(bad, MESSAGE, CONTEXT, random))
                    .withMessageContaining("at most");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> Authority.fromSeed(new byte[31]));
    }

    @Test
    void alteredBytesWithAGoodChecksumNeverOpen() {
        UserKey key = key("a");
        byte[] body = body(Envelope.CIPHERTEXT, AUTHORITY.encrypt(parse("a or b"), MESSAGE, CONTEXT, random));
        int formulaBytes = 22;
        // Every byte of the formula, then a few of each point (b's is never decoded), the message and the tag.
        for (int at = 0; at < body.length; at += at < formulaBytes ? 1 : 23) {
            byte[] altered = body.clone();
            altered[at] ^= (byte) (1 << random.nextInt(8));
            try {
                assertThat(key.decrypt(Envelope.CIPHERTEXT.wrap(altered), CONTEXT))
                        .isEmpty();
                assertThat(at).isLessThan(formulaBytes);
            } catch (UnreadableException e) {
                assertThat(e).hasMessageStartingWith("The policy ciphertext");
            }
        }
        for (int length = 0; length < body.length - MESSAGE.length; length++) {
            byte[] cut = Envelope.CIPHERTEXT.wrap(Arrays.copyOf(body, length));
            assertThatThrownBy(() -> key.decrypt(cut, CONTEXT)).hasMessageContaining("cut short");
        }
    }

    @Test
    void pointsOutsideTheirGroupsAreRefused() {
        UserKey key = key("a");
        byte[] ciphertext = AUTHORITY.encrypt(parse("a"), MESSAGE, CONTEXT, random);
        Consumer<byte[]> decrypt = bytes -> key.decrypt(bytes, CONTEXT);
        // (0, 2) has order 3, and x = 2 is on the twist but outside G2.
        ECPoint small = Groups.CURVE.createPoint(BigInteger.ZERO, BigInteger.TWO);
        byte[] outsideG2 = new byte[Groups.G2_BYTES];
        outsideG2[0] = (byte) 0x80;
        outsideG2[Groups.G2_BYTES - 1] = 2;
        for (ECPoint bad : List.of(small, small.add(key.root), Groups.CURVE.getInfinity())) {
            refused(Envelope.CIPHERTEXT, ciphertext, 7 + 192, Groups.bytes(bad), decrypt, "not in G1");
            refused(Envelope.USER_KEY, key.encode(), 96, Groups.bytes(bad), UserKey::decode, "not in G1");
            refused(Envelope.USER_KEY, key.encode(), 96 + 48 + 7, Groups.bytes(bad), UserKey::decode, "not in G1");
        }
        for (byte[] bad : List.of(outsideG2, Groups.bytes(BLS12_381G2Point.INFINITY))) {
            refused(Envelope.CIPHERTEXT, ciphertext, 7, bad, decrypt, "not in G2");
            refused(Envelope.CIPHERTEXT, ciphertext, 7 + 96, bad, decrypt, "not in G2");
            refused(Envelope.USER_KEY, key.encode(), 0, bad, UserKey::decode, "not in G2");
        }
    }

    @Test
    void endlessNestingIsRefusedWithoutOverflowingTheStack() {
        byte[] nested = Envelope.CIPHERTEXT.wrap(HexFormat.of().parseHex("0000000100000001".repeat(100_000)));
        assertThatThrownBy(() -> key("a").decrypt(nested, CONTEXT)).hasMessageContaining("64 levels");
    }

    private UserKey key(String... attributes) {
        return AUTHORITY.issue(Set.of(attributes), random);
    }

    private static byte[] body(Envelope frame, byte[] bytes) {
        return frame.read(bytes, body -> Envelope.take(body, body.remaining()));
    }

    private static void refused(Envelope frame, byte[] good, int at, byte[] patch, Consumer<byte[]> use, String why) {
        byte[] body = body(frame, good);
        System.arraycopy(patch, 0, body, at, patch.length);
        assertThatThrownBy(() -> use.accept(frame.wrap(body)))
                .isInstanceOf(UnreadableException.class)
                .hasMessageContaining(why);
    }
}
