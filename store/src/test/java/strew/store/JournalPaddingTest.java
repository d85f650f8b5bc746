package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// A cloud sees each segment's length.
class JournalPaddingTest extends StoreTest {
    private int names;

    @Test
    void aSegmentsLengthDoesNotShowANames() {
        assertThat(Stream.of(1, 40, 200, 1024).map(length -> segmentOf(noise(length))))
                .containsOnly(segmentOf("k"));
    }

    /// Or else a writer could test guesses at the other names in a segment.
    @Test
    void norHowWellItCompresses() {
        assertThat(segmentOf("a".repeat(20_000))).isEqualTo(segmentOf(noise(20_000)));
    }

    private static String noise(int length) {
        return HexFormat.of().formatHex(random(length, length)).substring(0, length);
    }

    private long segmentOf(String setting) {
        // A new name each time, since the segment also holds what a change replaces.
        test.store.buckets().changeSetting(TestStore.BUCKET, "name" + names++, _ -> setting);
        List<Path> segments = test.files("a", "journal");
        return segments.getLast().toFile().length();
    }
}
