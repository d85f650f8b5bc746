package strew.keyservice.frame;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    private final byte[] good = Envelope.USER_KEY.wrap(new byte[] {0, 0, 0, 7});

    @Test
    void everyFlippedBitAndEveryOtherLengthIsRefused() {
        assertThat(read(good)).isEqualTo(7);
        for (int bit = 0; bit < 8 * good.length; bit++) {
            byte[] flipped = good.clone();
            flipped[bit / 8] ^= (byte) (1 << (bit % 8));
            assertThatThrownBy(() -> read(flipped)).isInstanceOf(UnreadableException.class);
        }
        for (int length = 0; length < 2 * good.length; length++) {
            byte[] resized = Arrays.copyOf(good, length);
            if (length != good.length) {
                assertThatThrownBy(() -> read(resized)).isInstanceOf(UnreadableException.class);
            }
        }
    }

    @Test
    void refusalsNameTheirCause() {
        assertThatThrownBy(() -> read(Envelope.WINDER.wrap(new byte[4]))).hasMessageContaining("not a strew user key");
        assertThatThrownBy(() -> read(Envelope.USER_KEY.wrap(new byte[3]))).hasMessageContaining("cut short");
        assertThatThrownBy(() -> read(Envelope.USER_KEY.wrap(new byte[5]))).hasMessageContaining("too long");
        good[1] = 2;
        assertThatThrownBy(() -> read(good)).hasMessageContaining("use a newer strew");
    }

    private static int read(byte[] bytes) {
        return Envelope.USER_KEY.read(bytes, ByteBuffer::getInt);
    }
}
