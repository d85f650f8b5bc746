package strew.codec.deflate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import strew.testbed.Gzips;

/// Seeded inputs that are valid, odd, damaged and noise. `-Dfuzz.minutes` goes on from `-Dfuzz.first` for that long.
class FuzzTest {
    private static final int SEEDS = 400;
    private static final byte[] TEXT = Gzips.text(1, 1 << 20);

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void anyBytesComeBackAsTheyWent() {
        long first = Long.getLong("fuzz.first", 0);
        long end = System.nanoTime()
                + Duration.ofMinutes(Long.getLong("fuzz.minutes", 0)).toNanos();
        long seed = first;
        long bytes = 0;
        long inSections = 0;
        long slowest = 0;
        for (; seed < first + SEEDS || System.nanoTime() - end < 0; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            int chunkLength = random.nextInt(12) == 0 ? 16 << 10 : 256 << random.nextInt(3);
            byte[] input = input(random, 60 * chunkLength);
            int[] borders =
                    random.ints(random.nextInt(3), 0, input.length + 1).sorted().toArray();
            RoundTrip trip = new RoundTrip(chunkLength);
            long began = System.nanoTime();
            try {
                inSections += (long) (trip.run(input, borders) * input.length);
                trip.sections.stream().limit(2).forEach(section -> spoil(random, section));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Replay with -Dfuzz.first=" + seed, e);
            }
            slowest = Math.max(slowest, System.nanoTime() - began);
            bytes += input.length;
        }
        System.out.printf(
                "%,d inputs of %,d MB, %d%% in sections. The slowest took %d ms.%n",
                seed - first, bytes / 1_000_000, 100 * inSections / bytes, slowest / 1_000_000);
        assertThat(inSections).isGreaterThan(bytes / 4);
    }

    private static byte[] input(Random random, int scale) {
        var out = new ByteArrayOutputStream();
        for (int members = 1 + random.nextInt(4); members > 0; members--) {
            int length = random.nextInt(scale);
            int from = random.nextInt(TEXT.length - length);
            byte[] plain = Arrays.copyOfRange(TEXT, from, from + length);
            switch (random.nextInt(6)) {
                case 0 -> random.nextBytes(plain);
                case 1 -> plain = Mutations.apply(random, new byte[length], 20);
                default -> plain = Mutations.apply(random, plain, random.nextInt(4));
            }
            out.writeBytes(
                    switch (random.nextInt(8)) {
                        case 0 -> plain;
                        case 1, 2, 3 -> OddStream.member(random, length / 2);
                        default -> Gzips.gzip(plain, random.nextInt(10), random.nextInt(3), 16 << random.nextInt(16));
                    });
        }
        return Mutations.apply(random, out.toByteArray(), random.nextBoolean() ? 0 : 1 << random.nextInt(6));
    }

    /// A stored form that has been damaged gives the same bytes, or is refused.
    private static void spoil(Random random, Section section) {
        try {
            assertThat(Section.decode(Mutations.apply(random, section.stored(), 1), section.length()))
                    .isEqualTo(Section.decode(section.stored(), section.length()));
        } catch (BadSectionException e) {
            assertThat(e).hasMessageStartingWith("it");
        }
    }
}
