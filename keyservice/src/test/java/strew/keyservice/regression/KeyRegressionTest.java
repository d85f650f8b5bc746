package strew.keyservice.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import strew.keyservice.frame.Envelope;
import strew.keyservice.frame.UnreadableException;

class KeyRegressionTest {
    private static final Winder WINDER = Winder.generate(new Random(1));

    @Test
    void theNewestStateGivesEveryEarlierOne() {
        Winder winder = Winder.decode(WINDER.encode());
        List<KeyState> chain = new ArrayList<>(List.of(KeyState.first(new Random(2))));
        while (chain.size() < 6) {
            chain.add(winder.wind(chain.getLast()));
        }
        assertThat(chain).doesNotHaveDuplicates();
        Unwinder unwinder = Unwinder.decode(WINDER.unwinder().encode());
        KeyState state = KeyState.decode(chain.getLast().encode());
        for (KeyState expected : chain.reversed()) {
            assertThat(state.key("roots")).isEqualTo(expected.key("roots"));
            state = unwinder.unwind(state);
        }
    }

    @Test
    void theLeastAndGreatestFirstStatesWindAndUnwind() {
        KeyState greatest = KeyState.first(() -> -1L);
        assertThat(WINDER.unwinder().unwind(WINDER.wind(greatest))).isEqualTo(greatest);
        KeyState least = state(BigInteger.TWO);
        assertThat(WINDER.unwinder().unwind(WINDER.wind(least))).isEqualTo(least);
        assertThat(WINDER.wind(WINDER.unwinder().unwind(least))).isEqualTo(least);
    }

    @Test
    void frozenAnswers() {
        assertThat(Hashing.sha256().hashBytes(WINDER.encode()))
                .hasToString("ddc80c698ea519d42e0b660fa3b510ec0f1a9380c49613c9f33eb1e2427917ec");
        KeyState first = KeyState.first(new Random(2));
        assertThat(HexFormat.of().formatHex(first.key("roots")))
                .isEqualTo("d43dc5f2a6b1a5c8c1818a06943381c527988b5b7a213cf949c435a4c751d871");
        assertThat(HexFormat.of().formatHex(WINDER.wind(first).key("roots")))
                .isEqualTo("afffb531a6d3f2c4110d39a388260b89217c2aba9e9a9c83575d36a2d877f421");
        assertThat(first.key("listing")).hasSize(32).isNotEqualTo(first.key("roots"));
    }

    @Test
    void numbersThatCannotWorkAreRefused() {
        assertThatThrownBy(() -> state(BigInteger.ONE)).isInstanceOf(UnreadableException.class);
        byte[] ones = new byte[KeyState.BYTES];
        Arrays.fill(ones, (byte) 0xFF);
        assertThatThrownBy(() -> WINDER.wind(state(new BigInteger(1, ones)))).hasMessageContaining("another winding");
        assertThatThrownBy(() -> Winder.decode(Envelope.WINDER.wrap(ones))).isInstanceOf(UnreadableException.class);
        assertThatThrownBy(() -> Unwinder.decode(Envelope.UNWINDER.wrap(new byte[KeyState.BYTES])))
                .hasMessageContaining("3,072 bits");
        assertThatThrownBy(() -> KeyState.decode(WINDER.encode())).hasMessageContaining("not a strew key state");
    }

    @Test
    void secretsAreNotPrinted() {
        assertThat(List.of(WINDER, state(BigInteger.TEN))).hasToString("[Winder[secret], KeyState[secret]]");
    }

    private static KeyState state(BigInteger number) {
        return KeyState.decode(Envelope.KEY_STATE.wrap(BigIntegers.asUnsignedByteArray(KeyState.BYTES, number)));
    }
}
