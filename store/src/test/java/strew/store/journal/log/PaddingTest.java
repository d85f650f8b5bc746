package strew.store.journal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.keys.BrokenSealException;

class PaddingTest extends JournalTest {
    @Test
    void thereAreFourSizesToEachDoubling() {
        assertThat(IntStream.iterate(32 << 10, length -> length < 63 << 10, length -> length + 97)
                        .map(length -> Padding.pad(new byte[length], 0).length)
                        .distinct())
                .containsExactly(40 << 10, 48 << 10, 56 << 10, 64 << 10);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4000, 4096, 100_000})
    void aSegmentsLengthDoesNotShowHowWellItCompresses(int length) throws BrokenSealException {
        byte[] noise = host.randomBytes(length);
        byte[] sealed = journal.seal("journal/x", segmentOf(noise));

        assertThat(journal.seal("journal/x", segmentOf(new byte[length]))).hasSameSizeAs(sealed);
        assertThat(journal.open("journal/x", sealed, Segment.class)
                        .changes()
                        .getFirst()
                        .value())
                .isEqualTo(noise);
    }

    private static Segment segmentOf(byte[] value) {
        return new Segment(SegmentId.START, 1, List.of(new RowChange(new byte[] {'O'}, value)));
    }
}
