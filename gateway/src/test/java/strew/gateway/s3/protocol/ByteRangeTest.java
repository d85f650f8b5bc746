package strew.gateway.s3.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.s3.Signing;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

class ByteRangeTest {
    @ParameterizedTest
    @CsvSource({"bytes=0-0,0,1", "bytes=4-,4,6", "bytes=-3,7,3", "bytes=-99,0,10", "bytes=8-99999999999999999999999,8,2"
    })
    void readsEachForm(String header, long offset, long length) {
        assertThat(ByteRange.ofHeader(header, 10)).isEqualTo(new ByteRange(offset, length));
    }

    @ParameterizedTest
    @ValueSource(strings = {"bytes=0-1,3-4", "bytes=5-2", "bytes=-", "lines=1-2", "bytes=+1-2", ""})
    void ignoresBadSyntax(String header) {
        assertThat(ByteRange.ofHeader(header, 10)).isNull();
        Signing.assertRefused(S3Error.INVALID_ARGUMENT, () -> ByteRange.ofCopyHeader(header, 10));
    }

    @ParameterizedTest
    @CsvSource({"bytes=10-,10", "bytes=-0,10", "bytes=0-,0", "bytes=-1,0"})
    void refusesARangeWithNoBytes(String header, long size) {
        Signing.assertRefused(S3Error.INVALID_RANGE, () -> ByteRange.ofHeader(header, size));
    }

    @Property(seed = "8", tries = 2000)
    void aSpoiltHeaderIsIgnoredRefusedOrInsideTheObject(@ForAll long seed, @ForAll boolean copy) {
        String header = Signing.spoil("bytes=12-345", new Random(seed));
        try {
            ByteRange range = copy ? ByteRange.ofCopyHeader(header, 1000) : ByteRange.ofHeader(header, 1000);
            if (range != null) {
                assertThat(range.offset()).isNotNegative();
                assertThat(range.length()).isBetween(1L, 1000 - range.offset());
            }
        } catch (S3Exception e) {
            assertThat(e.error()).isIn(S3Error.INVALID_RANGE, S3Error.INVALID_ARGUMENT);
        }
    }

    @Property(seed = "7", tries = 2000)
    void aRangeIsAlwaysInsideTheObject(@ForAll long seed, @ForAll @LongRange(max = 1L << 46) long size) {
        var random = new Random(seed);
        Supplier<String> end = () -> random.ints(random.nextInt(22), 0, 10)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining());
        try {
            ByteRange range = ByteRange.ofHeader("bytes=" + end.get() + "-" + end.get(), size);
            if (range != null) {
                assertThat(range.offset()).isNotNegative();
                assertThat(range.length()).isBetween(1L, size - range.offset());
                assertThat(ByteRange.ofCopyHeader(
                                range.describe(size).replace(' ', '=').replaceAll("/.*", ""), size))
                        .isEqualTo(range);
            }
        } catch (S3Exception e) {
            assertThat(e.error()).isEqualTo(S3Error.INVALID_RANGE);
        }
    }
}
