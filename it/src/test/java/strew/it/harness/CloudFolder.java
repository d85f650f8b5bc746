package strew.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// A directory cloud as its provider sees it, and the ways in which it can go wrong.
public record CloudFolder(Path root) {
    /// The clouds of the first run's configuration.
    public static final List<String> NAMES = List.of("a", "b", "c", "d");

    /// What happens to a cloud.
    public enum Fault {
        /// The folder is gone, like a disk that is not mounted.
        REMOVED,
        /// The folders are there, and no file is.
        EMPTIED,
        /// Every file is noise of the same length.
        NOISE,
        /// Only the packs are noise, so the cloud still looks healthy and has to be caught lying.
        NOISY_PACKS,
        /// One bit in every 10,000 bytes of the packs is wrong.
        BIT_ROT,
        /// The packs have lost their second halves.
        CUT_PACKS
    }

    public List<Path> files() throws IOException {
        return Samples.filesIn(root);
    }

    public long bytes() throws IOException {
        return files().stream().mapToLong(file -> file.toFile().length()).sum();
    }

    /// Closing the result undoes the fault.
    public Closeable suffer(Fault fault) throws IOException {
        List<Path> victims = switch (fault) {
            case REMOVED -> {
                Files.move(root, away());
                yield List.of();
            }
            case EMPTIED, NOISE ->
                files().stream()
                        .filter(file -> !file.startsWith(root.resolve(".tmp")))
                        .toList();
            case NOISY_PACKS, BIT_ROT, CUT_PACKS -> packs();
        };
        Map<Path, byte[]> before = new HashMap<>();
        for (Path file : victims) {
            byte[] bytes;
            try {
                bytes = Files.readAllBytes(file);
            } catch (NoSuchFileException _) {
                continue; // A running gateway deletes outdated blobs, such as an earlier epoch's marker.
            }
            before.put(file, bytes);
            switch (fault) {
                case REMOVED, EMPTIED -> Files.deleteIfExists(file);
                case NOISE, NOISY_PACKS ->
                    Files.write(file, Samples.random(root.getFileName().hashCode(), bytes.length));
                case BIT_ROT -> Files.write(file, rotted(bytes));
                case CUT_PACKS -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
            }
        }
        return fault == Fault.REMOVED ? this::putBack : () -> restore(before);
    }

    /// Undoes [Fault#REMOVED].
    public void putBack() throws IOException {
        Files.move(away(), root);
    }

    private static void restore(Map<Path, byte[]> files) throws IOException {
        for (var file : files.entrySet()) {
            Files.write(file.getKey(), file.getValue());
        }
    }

    private Path away() {
        return root.resolveSibling(root.getFileName() + ".away");
    }

    public List<Path> packs() throws IOException {
        List<Path> files = files();
        List<Path> packs = files.stream()
                .filter(file -> root.relativize(file).toString().startsWith("pack"))
                .toList();
        assertThat(packs).as("the packs among %s", files).isNotEmpty().hasSizeLessThan(files.size());
        return packs;
    }

    private static byte[] rotted(byte[] bytes) {
        for (int i = 0; i < bytes.length; i += 10_000) {
            bytes[i] ^= 0x10;
        }
        return bytes;
    }
}
