package strew.codec.dispersal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.codec.BadSharesException;
import strew.codec.ChunkCodec;
import strew.codec.ChunkRef;
import strew.codec.Fingerprint;
import strew.codec.Samples;
import strew.codec.Secret;
import strew.codec.Sha256;
import strew.codec.Shares;
import strew.codec.Threshold;

/// The frozen answers come from a separate implementation of the format.
class KeyedCaontRsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final Secret SECRET = Secret.of(Samples.counting(32));
    private static final Payload ABC = Payload.raw(new byte[] {'a', 'b', 'c'});

    @Test
    void smallSharesAreFrozen() {
        assertThat(Arrays.stream(scheme(3, 4).disperse(SECRET, ABC, new Random(1)))
                        .map(HEX::formatHex))
                .containsExactly(
                        "84480bb555ebfd5778ed7d1595de2790ea236bc9cec68c8872aff4f9a58a60d4",
                        "b3bca30b0e4a4ef6ebe520b8eb1b0f00f9357f3e3d32df926e0afdb61bfc369b",
                        "0181c999611491e48a6354b7ea3a5c8d3a9229d289357593ab2c39d99b8c9331",
                        "367561273ab52245196b091a94ff741d29843d257ac12689b789309625fac57e");
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1, 0, c4f28dbc15d299d22fecf24c4fa774b4a74c8ed5a1eb3f5bcc05672b641d1849",
        "2, 3, 27, 0f58f3c778268f806c981f273939536b69876366823e9e77efc87cfa08725175",
        "2, 3, 28, dda032a715c4eba83ccbb398ea5c8da9abc0de8214841218b8d86fac475ee66e",
        "3, 4, 100, d392c081668ff583d175551790a32eb52a6c36d89006ab095d4c9f0a9b5ac0bd",
        "3, 4, 16384, 92842c294eede6beaf0b30e73bc89b110b340a79ebac34076e2ac75b7e34d7fc",
        "4, 6, 1000, 9427728e8849552f7075b24be37134a67af2fe2895503c6518e53a0461e016a6",
        "10, 14, 5000, 4d2ade748c3d69bf22ff6bc4326a654f508128920104b05bdce8849b95d709c2",
        "64, 64, 1, 41a44e780d61dd40375ca9b75ce98d70747471be0e124fd630560ece143c9267",
        "3, 4, 1048576, 9051a67c08f15dc7d57bb68e2fe82ec0d3caa077d324d0bae1d79843b3d31b38"
    })
    void aTenantsSharesAreFrozen(int k, int n, int length, String hashOfAll) {
        byte[] key = HEX.parseHex("1f1e1d1c1b1a191817161514131211100f0e0d0c0b0a09080706050403020100");
        Payload payload = Payload.raw(Samples.counting(length));
        assertThat(hashOf(scheme(k, n).forTenant(key).disperse(SECRET, payload, new Random(1))))
                .isEqualTo(hashOfAll);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1, 0, 97ade8ee5606fa197cf0d478f113e5b50828bbfb2e47566bfc03408f4735b638",
        "2, 3, 27, 1c9deadd41c85ae67e14efa36b9b9d22930014d4b053ce0191822eb37d638cf1",
        "2, 3, 28, ce6238712a789f745a7b40c642e02872d67eb2fc9c7144d756e1d63c6fb2c711",
        "3, 4, 16384, d59300d6911a166cc01eff6bf6b0a4b22a35dca7fbc7024771120235dcb1bcf3",
        "4, 6, 1000, 146d6f324aeebd5db19f28b902915bfea55a62c0cb645908f8a508e59bd4e47e",
        "10, 14, 5000, cc220d3ac247fc42af8d9eb3e710a024532e0e96d1a8753ccb3d49419e264543",
        "64, 64, 1, 0a81a7c2069eeb5dbfbcbc98816b1648daafc6649fa6ee6f950002a35e28a212"
    })
    void theFirstVersionsSharesStillOpen(int k, int n, int length, String hashOfAll) throws BadSharesException {
        var first = new CaontRs(Schemes.DEFAULT, new Threshold(k, n), true);
        byte[][] shares = first.disperse(SECRET, Payload.raw(Samples.counting(length)), new Random(1));
        assertThat(hashOf(shares)).isEqualTo(hashOfAll);

        Shares some = Samples.embedded(Samples.keep(shares, k, new Random(1)), new Random(1));
        assertThat(scheme(k, n).rebuild(SECRET, some).toByteArray()).isEqualTo(Samples.counting(length));
    }

    @Test
    void twoTenantsCopiesHaveNoRunInCommonAndOpenWithTheSecretAlone() throws BadSharesException {
        var seen = new HashSet<Long>();
        for (int tenant = 0; tenant < 3; tenant++) {
            Scheme scheme = scheme(3, 4).forTenant(Samples.random(tenant, 32));
            byte[][] shares = scheme.disperse(SECRET, Payload.raw(new byte[5000]), new Random(1));

            assertThat(scheme.disperse(SECRET, Payload.raw(new byte[5000]), new Random(2)))
                    .isDeepEqualTo(shares);
            assertThat(scheme(3, 4).rebuild(SECRET, Samples.whole(shares)).toByteArray())
                    .isEqualTo(new byte[5000]);
            for (byte[] share : shares) {
                assertThat(IntStream.rangeClosed(0, share.length - Long.BYTES)
                                .allMatch(at -> seen.add(ByteBuffer.wrap(share).getLong(at))))
                        .isTrue();
            }
        }
    }

    /// The first version's key came from the secret and the SHA-256 alone.
    @Test
    void theSharesDoNotDependOnTheSha256() {
        byte[] bytes = Samples.random(1, 300);
        Payload misnamed = Payload.raw(bytes).withFingerprint(Fingerprint.of(bytes, 0, 1));

        assertThat(scheme(3, 4).disperse(SECRET, misnamed, new Random(1)))
                .isDeepEqualTo(scheme(3, 4).disperse(SECRET, Payload.raw(bytes), new Random(1)));
    }

    /// The canary stops only those who lack the secret.
    @Test
    void aForgeryByAHolderOfTheSecretReachesNoReader() throws BadSharesException {
        byte[] chunk = Samples.random(1, 300);
        var ref = new ChunkRef(SECRET, Fingerprint.of(chunk, 0, chunk.length), chunk.length);
        chunk[100] ^= 1;
        Shares forged = Samples.whole(scheme(3, 4).disperse(SECRET, Payload.raw(chunk), new Random(1)));

        assertThat(scheme(3, 4).rebuild(SECRET, forged).toByteArray()).isEqualTo(chunk);
        assertThatThrownBy(() -> new ChunkCodec(scheme(3, 4)).decode(ref, forged))
                .isInstanceOf(BadSharesException.class);
    }

    @Test
    void aNewerFormatIsNamed() {
        byte[] version2 =
                HEX.parseHex("d486c23d20fc37a22267e9fa224cee90a61994bfdb10c23f7439c43fd6453ebf85b2dee336e83890");
        assertThatThrownBy(() -> scheme(1, 1).rebuild(SECRET, Samples.whole(new byte[][] {version2})))
                .isInstanceOf(BadSharesException.class)
                .hasMessageContaining("newer version");
    }

    private static String hashOf(byte[][] shares) {
        MessageDigest digest = Sha256.newDigest();
        Arrays.stream(shares).forEach(digest::update);
        return HEX.formatHex(digest.digest());
    }

    private static Scheme scheme(int k, int n) {
        return Schemes.named("keyed-caont-rs", new Threshold(k, n));
    }
}
