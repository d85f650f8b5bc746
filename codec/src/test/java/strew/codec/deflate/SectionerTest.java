package strew.codec.deflate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.codec.Sha256;
import strew.testbed.Gzips;

class SectionerTest {
    private static final byte[] TEXT = Gzips.text(1, 3_000_000);
    private static final byte[] GZIP = Gzips.gzip(TEXT);

    private final RoundTrip trip = new RoundTrip(4096);

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    private static byte[] join(byte[]... pieces) {
        var out = new ByteArrayOutputStream();
        Arrays.stream(pieces).forEach(out::writeBytes);
        return out.toByteArray();
    }

    /// The share of the second's tokens that are in chunks which the first lacks.
    private double newTokens(byte[] first, byte[] second, int... borders) {
        assertThat(trip.run(first)).isGreaterThan(0.9);
        Set<ByteBuffer> stored = Set.copyOf(trip.tokenChunks());
        assertThat(trip.run(second, borders)).isGreaterThan(0.85);
        return trip.tokenChunks().stream()
                        .filter(chunk -> !stored.contains(chunk))
                        .mapToDouble(ByteBuffer::remaining)
                        .sum()
                / trip.tokenChunks().stream().mapToDouble(ByteBuffer::remaining).sum();
    }

    @Test
    void anEditChangesFewTokensThoughEveryLaterBitMoves() {
        assertThat(newTokens(GZIP, Gzips.gzip(Gzips.edited(TEXT, 2, 5)))).isLessThan(0.08);
    }

    @Test
    void partsThatBeginAnywhereFindTheSameTokens() {
        assertThat(newTokens(GZIP, GZIP, 400_001, 800_003)).isLessThan(0.02);
    }

    @Test
    void storedBlocksAreTokensToo() {
        byte[] plain = noise(1_500_000);

        assertThat(newTokens(Gzips.gzip(plain), Gzips.gzip(Gzips.edited(plain, 2, 5)), 700_000))
                .isLessThan(0.03);
    }

    @ParameterizedTest
    @ValueSource(ints = {Deflater.DEFAULT_STRATEGY, Deflater.FILTERED, Deflater.HUFFMAN_ONLY})
    void everyLevelOfZlibIsTakenWithShortAndFixedBlocks(int strategy) {
        byte[] text = Arrays.copyOf(TEXT, 200_000);
        for (int level = 0; level <= 9; level++) {
            for (int flushEvery : new int[] {120, 5000, text.length}) {
                assertThat(trip.run(Gzips.gzip(text, level, strategy, flushEvery)))
                        .as("level %d, flushed every %d", level, flushEvery)
                        .isGreaterThan(0.95);
            }
        }
    }

    @Test
    void blocksWithAnyCodesAreTaken() {
        for (int seed = 0; seed < 20; seed++) {
            byte[] member = OddStream.member(new Random(seed * 7919L), 100_000);
            double share = trip.run(member);
            if (trip.sections.stream().anyMatch(section -> section.layoutLength() < section.length() / 4)) {
                assertThat(share).as("seed %d", seed).isGreaterThan(0.9);
            }
        }
    }

    @Test
    void membersAreFoundOneAfterAnotherAndBetweenOtherBytes() {
        byte[][] members = IntStream.range(0, 40)
                .mapToObj(i -> Gzips.gzip(Arrays.copyOfRange(TEXT, i * 20_000, (i + 1) * 20_000)))
                .toArray(byte[][]::new);
        assertThat(trip.run(join(members))).isGreaterThan(0.99);

        byte[] embedded = join(noise(700_000), GZIP, noise(300_001));
        assertThat(trip.run(embedded) * embedded.length).isBetween(GZIP.length - 9000.0, GZIP.length + 9000.0);
    }

    @Test
    void aFilesTokensReachNoFurtherThanTheFile() {
        trip.run(join(Gzips.gzip(Arrays.copyOf(TEXT, 100_000)), new byte[100_000]));

        Labels labels = Labels.read(ByteBuffer.wrap(trip.sections.getLast().stored()));
        assertThat(labels.after()).isLessThan(4096);
    }

    @Test
    void aZipWhoseEveryDateHasChangedKeepsItsTokens() throws IOException {
        assertThat(newTokens(zip(1_000_000_000_000L), zip(1_100_000_000_000L), 500_000))
                .isLessThan(0.02);
    }

    private static byte[] zip(long time) throws IOException {
        var out = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(out)) {
            for (int file = 0; file < 500; file++) {
                var entry = new ZipEntry("folder/file-" + file);
                entry.setTime(time);
                zip.putNextEntry(entry);
                zip.write(TEXT, file * 5000, 5000);
            }
        }
        return out.toByteArray();
    }

    @Test
    void whatIsNotDeflateOrIsShortStaysPlain() {
        assertThat(trip.run(noise(2_000_000), 1_000_000)).isZero();
        assertThat(trip.run(TEXT)).isZero();
        assertThat(trip.run(Gzips.gzip(Arrays.copyOf(TEXT, 50_000)))).isZero();
    }

    @Test
    void aBombStaysPlainAndWhatFollowsItDoesNot() {
        byte[] bomb = Gzips.gzip(new byte[60_000_000]);
        assertThat(trip.run(bomb)).isZero();

        byte[] withText = Gzips.gzip(join(new byte[60_000_000], TEXT));
        assertThat(trip.run(withText) * withText.length).isBetween(GZIP.length - 20_000.0, GZIP.length + 20_000.0);
    }

    @Test
    void aStreamIsTakenUpAgainAfterDamage() {
        byte[] damaged = GZIP.clone();
        Arrays.fill(damaged, 600_000, 640_000, (byte) 0xff);

        assertThat(trip.run(damaged)).isGreaterThan(0.85);
    }

    @Test
    void chunksThatTheStoreHasStayPlain() {
        trip.known = true;

        assertThat(trip.run(GZIP)).isZero();
    }

    @Test
    void withoutMemoryAllStaysPlain() {
        trip.hasMemory = false;

        assertThat(trip.run(GZIP)).isZero();
    }

    @Test
    void aSectionThatDoesNotReadBackStaysPlain() {
        trip.run(GZIP);
        int all = trip.sections.size();
        int[] made = {0};
        trip.fault = section -> {
            section.stored()[section.stored().length / 2] ^= (byte) (made[0]++ % 2);
            return section;
        };

        trip.run(GZIP);

        assertThat(made[0]).isEqualTo(all).isGreaterThan(10);
        assertThat(trip.sections).hasSize((all + 1) / 2);
    }

    /// If this changes, new gzip no longer deduplicates against what is stored.
    @Test
    void theCutsAndTheFormatAreFixed() {
        trip.run(OddStream.member(new Random(3 * 7919L), 200_000));
        byte[] all = join(trip.sections.stream().map(Section::stored).toArray(byte[][]::new));

        assertThat(trip.sections).hasSizeGreaterThan(2);
        assertThat(HexFormat.of().formatHex(Sha256.newDigest().digest(all)))
                .isEqualTo("bc726cbc69fd8db9fbe8eeef838f7b1ab071d5fde2759da2e9991f258a150133");
    }
}
