package strew.gateway.s3.form;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import strew.gateway.s3.Signing;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

class FormTest {
    private static final String TYPE = "multipart/form-data; charset=utf-8; boundary=\"a-b\"";
    private static final List<String> NEAR_BOUNDARIES = List.of("\r\n--a-", "\r\n", "\r", "--a-b", "\n--a-b", "x", "-");
    private static final String POLICY = """
            {"expiration":"2200-01-01T00:00:00Z","conditions":[{"bucket":"b"},["starts-with","$key",""],["content-length-range",1,9]]}""";

    @Property(seed = "1", tries = 300)
    void aFileComesThroughWhateverItHoldsAndHoweverItArrives(@ForAll long seed) throws IOException {
        var random = new Random(seed);
        String file = file(random);
        Form form = Form.read(TYPE, dribbling(body(file), random));
        assertThat(form.fields()).isEqualTo(Map.of("key", "a;\r\nb"));
        assertThat(form.fileName()).isEqualTo("name=x; y");
        assertThat(new String(form.file().readAllBytes(), ISO_8859_1)).isEqualTo(file);
    }

    @Property(seed = "2", tries = 300)
    void aFormThatIsCutBeforeItsFileEndsIsRefused(@ForAll long seed) {
        var random = new Random(seed);
        String body = body(file(random));
        String cut = body.substring(0, random.nextInt(body.length() - "--\r\n".length()));
        assertThatThrownBy(() -> Form.read(TYPE, dribbling(cut, random)).file().readAllBytes())
                .isInstanceOf(S3Exception.class);
    }

    @Property(seed = "3", tries = 2000)
    void aSpoiltFormOrPolicyIsReadOrIsTheClientsFault(@ForAll long seed) {
        var random = new Random(seed);
        Signing.assertNoFaultOfOurs(() -> Form.read(TYPE, dribbling(Signing.spoil(body("abc"), random), random))
                .file()
                .readAllBytes());
        String policy =
                Base64.getEncoder().encodeToString(Signing.spoil(POLICY, random).getBytes(ISO_8859_1));
        Signing.assertNoFaultOfOurs(() -> FormPolicy.check(policy, Map.of("bucket", "b", "key", "k"), Instant.EPOCH));
    }

    @Test
    void fieldsThatNeverEndAreRefusedEarly() {
        String field = "--a-b\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n\r\n";
        for (String body : List.of(
                "x".repeat(1 << 20),
                "--a-b" + "x".repeat(1 << 20),
                IntStream.range(0, 20_000).mapToObj(field::formatted).collect(Collectors.joining()))) {
            var in = new ByteArrayInputStream(body.getBytes(ISO_8859_1));
            Signing.assertRefused(S3Error.MAX_POST_PRE_DATA_LENGTH_EXCEEDED_ERROR, () -> Form.read(TYPE, in));
            assertThat(body.length() - in.available()).isLessThan(100_000);
        }
    }

    private static String file(Random random) {
        String text = Stream.generate(() -> NEAR_BOUNDARIES.get(random.nextInt(NEAR_BOUNDARIES.size())))
                .limit(random.nextInt(random.nextBoolean() ? 5 : 30_000))
                .collect(Collectors.joining());
        return ("\r\n" + text).replace("\r\n--a-b", "\r\n--a-c").substring(2);
    }

    private static String body(String file) {
        return "--a-b\r\ncontent-disposition: form-data; name=Key\r\n\r\na;\r\nb\r\n--a-b\r\n"
                + "Content-Type: text/plain\r\nContent-Disposition: form-data; filename=\"name=x; y\"; name=\"file\"\r\n\r\n"
                + file + "\r\n--a-b--\r\n";
    }

    private static InputStream dribbling(String body, Random random) {
        int most = 1 << random.nextInt(17);
        return new ByteArrayInputStream(body.getBytes(ISO_8859_1)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1 + random.nextInt(most)));
            }
        };
    }
}
