package strew.testbed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/// Text in several versions, and gzip of it from the JDK, which uses zlib.
public final class Gzips {
    private Gzips() {}

    /// Lines of made-up words, which gzip takes to about two fifths.
    public static byte[] text(long seed, int length) {
        var random = new SplittableRandom(seed);
        List<String> words = Stream.generate(() -> Long.toString(random.nextLong(1L << random.nextInt(8, 50)), 26))
                .limit(2000)
                .toList();
        var text = new StringBuilder();
        while (text.length() < length) {
            text.append(words.get(random.nextInt(1 + random.nextInt(words.size()))))
                    .append(random.nextInt(9) == 0 ? '\n' : ' ');
        }
        return text.substring(0, length).getBytes(US_ASCII);
    }

    /// The same bytes with a line added at each of so many places.
    public static byte[] edited(byte[] text, long seed, int edits) {
        var out = new ByteArrayOutputStream();
        int at = 0;
        for (int place :
                new SplittableRandom(seed).ints(edits, 0, text.length).sorted().toArray()) {
            out.write(text, at, place - at);
            out.writeBytes("a line of version %d\n".formatted(seed).getBytes(US_ASCII));
            at = place;
        }
        out.writeBytes(Arrays.copyOfRange(text, at, text.length));
        return out.toByteArray();
    }

    public static byte[] gzip(byte[] plain) {
        return gzip(plain, Deflater.DEFAULT_COMPRESSION, Deflater.DEFAULT_STRATEGY, Integer.MAX_VALUE);
    }

    /// A block ends after every `flushEvery` bytes, and an empty one follows. A short one has the fixed codes.
    public static byte[] gzip(byte[] plain, int level, int strategy, int flushEvery) {
        var out = new ByteArrayOutputStream();
        try (var gzip = new Tuned(out, level, strategy)) {
            for (long at = 0; at < plain.length; at += flushEvery) {
                gzip.write(plain, (int) at, (int) Math.min(flushEvery, plain.length - at));
                gzip.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private static final class Tuned extends GZIPOutputStream {
        Tuned(ByteArrayOutputStream out, int level, int strategy) throws IOException {
            super(out, 1 << 16, true);
            def.setLevel(level);
            def.setStrategy(strategy);
        }
    }
}
