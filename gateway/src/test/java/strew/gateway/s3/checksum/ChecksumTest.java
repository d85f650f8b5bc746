package strew.gateway.s3.checksum;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.store.Description;
import strew.store.Part;

class ChecksumTest {
    private static byte[] digest(Algorithm algorithm, byte[] bytes, int from, int to) {
        Digester digester = algorithm.start();
        digester.update(bytes, from, to - from);
        return digester.finish();
    }

    /// The check values from the catalogue of CRCs.
    @ParameterizedTest
    @CsvSource({"CRC32,cbf43926", "CRC32C,e3069283", "CRC64NVME,ae8b14860a799888"})
    void matchesThePublishedCheckValue(Algorithm algorithm, String expected) {
        assertThat(digest(algorithm, "123456789".getBytes(UTF_8), 0, 9))
                .asHexString()
                .isEqualToIgnoringCase(expected);
    }

    @Property(seed = "5", tries = 200)
    void crc64AgreesWithOneBitAtATime(@ForAll long seed) {
        var random = new Random(seed);
        var crc = new Crc64Nvme();
        long register = -1;
        for (int piece = 0; piece < 6; piece++) {
            byte[] bytes = new byte[random.nextInt(1 << random.nextInt(17))];
            random.nextBytes(bytes);
            crc.update(bytes, 0, bytes.length);
            for (int bit = 0; bit < bytes.length * 8; bit++) {
                register = register >>> 1 ^ ((register ^ bytes[bit / 8] >> bit % 8) & 1) * 0x9a6c9329ac4bc9b5L;
            }

            assertThat(crc.getValue()).isEqualTo(~register);
            if (random.nextInt(4) == 0) {
                crc.reset();
                register = -1;
            }
        }
    }

    @Property(seed = "6", tries = 200)
    void partsCombineIntoTheCrcOfAllTheirBytes(@ForAll long seed, @ForAll @IntRange(max = 2) int which) {
        Algorithm algorithm =
                List.of(Algorithm.CRC32, Algorithm.CRC32C, Algorithm.CRC64NVME).get(which);
        var random = new Random(seed);
        byte[] bytes = new byte[random.nextInt(70_000)];
        random.nextBytes(bytes);
        var parts = new ArrayList<Part>();
        int from = 0;
        for (int to : IntStream.concat(random.ints(3, 0, bytes.length + 1).sorted(), IntStream.of(bytes.length))
                .toArray()) {
            var attributes = new TreeMap<String, String>();
            Checksum.of(algorithm, digest(algorithm, bytes, from, to)).addTo(attributes);
            parts.add(new Part(parts.size() + 1, to - from, Instant.EPOCH, new Description("", attributes)));
            from = to;
        }
        assertThat(new ChecksumPlan(algorithm, ChecksumType.FULL_OBJECT).combine(parts))
                .isEqualTo(Checksum.of(algorithm, digest(algorithm, bytes, 0, bytes.length)));
    }
}
