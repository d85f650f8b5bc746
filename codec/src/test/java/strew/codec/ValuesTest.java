package strew.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The frozen answers come from a separate implementation of the format.
class ValuesTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final Fingerprint ABC = Fingerprint.of(new byte[] {0, 'a', 'b', 'c', 0}, 1, 3);
    private static final Secret SECRET = derive(ChunkKind.DATA, "");

    @Test
    void theKeyRequestIsFrozen() {
        byte[] out = new byte[34];
        ABC.writeKeyRequest(out, 1);
        assertThat(HEX.formatHex(out))
                .isEqualTo("004f8b42c22dd3729b519ba6f68d2da7cc5b2d606d05daed5ad5128cc03e6c635800");
    }

    @ParameterizedTest
    @CsvSource({
        "DATA, '', 56f53621336ed12d63257490179a65c5618ce0bc575da42abacbe46b6552b638",
        "RECIPE, '', 8dcda922ed8fcc27b19647f7bfbf8284d0bc35c3661cefcdb32e22b1e387fdc4",
        "DATA, acme, ae6286498a3f8189f6a8c3003ab595fb9caa5ac744f2b64e547883a7b86bf8f8"
    })
    void idsAreFrozen(ChunkKind kind, String scope, String expected) {
        ChunkId id = derive(kind, scope).id();
        ByteBuffer buffer = ByteBuffer.allocate(ChunkId.BYTES);
        id.write(buffer);

        assertThat(HEX.formatHex(buffer.array())).isEqualTo(expected);
        assertThat(ChunkId.read(buffer.flip())).isEqualTo(id).hasSameHashCodeAs(id);
        buffer.array()[0] ^= 1;
        assertThat(ChunkId.read(buffer.flip())).isNotEqualTo(id);
    }

    @Test
    void aReferenceIsFrozenInBothVersions() {
        var ref = new ChunkRef(SECRET, ABC, 3);
        String secret = "f6bf99d36c949e810cd442f447aa83dde016775222d5a4811dab3791e2af11c5";
        String half = "ba7816bf8f01cfea414140de5dae2223";
        ByteBuffer buffer = ByteBuffer.allocate(ChunkRef.MAX_BYTES);
        ref.write(buffer);

        assertThat(HEX.formatHex(buffer.array()))
                .isEqualTo(secret + "20" + half + "b00361a396177a9cb410ff61f20015ad" + "00000003" + "0001");
        assertThat(ChunkRef.read(buffer.flip())).isEqualTo(ref).hasSameHashCodeAs(ref);

        ChunkRef old = ChunkRef.readVersion1(ByteBuffer.wrap(HEX.parseHex(secret + half + "00000003")));
        assertThat(old.secret()).isEqualTo(SECRET);
        assertThat(old.label()).isEqualTo(ref.label());
        old.write(buffer.clear());
        assertThat(ChunkRef.read(buffer.flip())).isEqualTo(old).isNotEqualTo(ref);
    }

    @Test
    void secretsAreNotPrinted() {
        assertThat(SECRET).hasToString("Secret[hidden]");
        assertThat(ABC).hasToString("Fingerprint[hidden]");
        assertThat(new ChunkRef(SECRET, ABC, 3)).hasToString("ChunkRef[" + SECRET.id() + ", 3 bytes]");
    }

    @Test
    void aSecretKeepsItsOwnCopy() {
        byte[] bytes = new byte[32];
        Secret secret = Secret.of(bytes);
        bytes[31] = 1;
        assertThat(secret).isEqualTo(Secret.of(new byte[32])).isNotEqualTo(Secret.of(bytes));
    }

    @ParameterizedTest
    @CsvSource({"0, 4, k must be", "5, 4, k must be", "1, 0, from 1 to 64", "3, 65, from 1 to 64"})
    void impossibleThresholdsAreRefused(int k, int n, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Threshold(k, n))
                .withMessageContaining(message);
    }

    @Test
    void impossibleLengthsAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Secret.of(new byte[31]));
        assertThatIllegalArgumentException().isThrownBy(() -> new ChunkRef(SECRET, ABC, -1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> new Shares(new byte[][] {null, new byte[9]}, 2, 8));
    }

    private static Secret derive(ChunkKind kind, String scope) {
        byte[] keys = ByteBuffer.allocate(96).put(32, Samples.counting(32)).array();
        return Secret.derive(keys, 32, kind, ABC, scope.getBytes(StandardCharsets.UTF_8));
    }
}
