package strew.it.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Seeded data and trees of files to store, and comparisons that stay readable when they fail.
public final class Samples {
    public static final int KIB = 1 << 10;
    public static final int MIB = 1 << 20;

    private Samples() {}

    public static byte[] random(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    /// Writes files of awkward names and sizes. One is long enough for a multipart upload by every client.
    public static Path tree(Path root) throws IOException {
        return tree(root, 21 * MIB + 3);
    }

    public static Path tree(Path root, int largestBytes) throws IOException {
        Map<String, byte[]> files = Map.ofEntries(
                Map.entry("empty", new byte[0]),
                Map.entry("one byte", new byte[] {7}),
                Map.entry("large.bin", random(1, largestBytes)),
                Map.entry("zeros.img", new byte[3 * MIB]),
                Map.entry(
                        "notes.txt",
                        "A line that compresses well.\n".repeat(9_000).getBytes(UTF_8)),
                Map.entry("twins/first", random(2, 300 * KIB)),
                Map.entry("twins/second", random(2, 300 * KIB)),
                Map.entry("a/b/c/d/e/.hidden", random(3, 16 * KIB)),
                Map.entry("signs/a+b c%20d&e=f;g#h?.txt", random(4, 100)),
                Map.entry("signs/<it's> \"quoted\"", random(5, 1000)));
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            write(root.resolve(file.getKey()), file.getValue());
        }
        write(root.resolve("résumé/写真 🌍.jpg"), random(6, 70 * KIB));
        for (int i = 0; i < 30; i++) {
            write(root.resolve("many/" + i), random(100 + i, i * 997));
        }
        return root;
    }

    /// A running server may rename or delete files meanwhile.
    public static List<Path> filesIn(Path root) throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (Files.isRegularFile(file)) {
                    files.add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                if (failure instanceof NoSuchFileException && !file.equals(root)) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
        return files.stream().sorted().toList();
    }

    public static void copyTree(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path)));
            }
        }
    }

    public static void assertSameTree(Path actual, Path expected) throws IOException {
        List<Path> names = filesIn(expected).stream().map(expected::relativize).toList();
        assertThat(filesIn(actual).stream().map(actual::relativize))
                .isNotEmpty()
                .containsExactlyElementsOf(names);
        for (Path name : names) {
            assertThat(Files.mismatch(actual.resolve(name), expected.resolve(name)))
                    .as("the first difference in %s", name)
                    .isEqualTo(-1);
        }
    }

    /// Enough of a tar's header for `tar-fastcdc` to cut at.
    public static byte[] tarHeader(String name, int length) {
        byte[] header = new byte[512];
        ByteBuffer fields = ByteBuffer.wrap(header)
                .put(0, name.getBytes(US_ASCII))
                .put(124, "%011o".formatted(length).getBytes(US_ASCII))
                .put(148, "        0".getBytes(US_ASCII))
                .put(257, "ustar".getBytes(US_ASCII));
        int sum = IntStream.range(0, header.length).map(i -> header[i]).sum();
        fields.put(148, "%06o\0".formatted(sum).getBytes(US_ASCII));
        return header;
    }

    public static void assertSameBytes(String what, byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("the first difference in %s", what)
                .isEqualTo(-1);
    }

    private static void write(Path file, byte[] content) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, content);
    }
}
