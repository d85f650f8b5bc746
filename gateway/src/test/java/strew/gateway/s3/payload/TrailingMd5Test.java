package strew.gateway.s3.payload;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrailingMd5Test {
    /// Forty streams are more than there are blocks. All of them read into one buffer, which is overwritten at once.
    @ParameterizedTest
    @ValueSource(ints = {1, 40})
    void streamsThatTakeTurnsEachGetTheirOwnHash(int streams) throws NoSuchAlgorithmException {
        var random = new Random(streams);
        List<TrailingMd5> trailing = new ArrayList<>();
        List<MessageDigest> plain = new ArrayList<>();
        for (int i = 0; i < streams; i++) {
            trailing.add(new TrailingMd5());
            plain.add(MessageDigest.getInstance("MD5"));
        }
        byte[] source = new byte[2 << 20];
        random.nextBytes(source);
        byte[] buffer = new byte[source.length];
        for (int read = 0; read < 500; read++) {
            int stream = random.nextInt(streams);
            int offset = random.nextInt(100);
            int length = random.nextInt(1 << random.nextInt(21));
            int from = random.nextInt(source.length - length);
            plain.get(stream).update(source, from, length);
            System.arraycopy(source, from, buffer, offset, length);
            trailing.get(stream).update(buffer, offset, length);
        }
        for (int i = 0; i < streams; i++) {
            assertThat(trailing.get(i).finish()).isEqualTo(plain.get(i).digest());
        }
    }
}
