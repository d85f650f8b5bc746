package strew.store.pack;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;
import strew.codec.Shares;
import strew.store.StoreException;
import strew.store.pool.Pool;

/// Recipe packs on local disk, as their first k blobs end to end: as unreadable as on the clouds.
///
/// Nothing here is trusted or needed. Any error counts as a miss, and the reader checks what it gets.
public final class RecipeCache {
    private static final Logger LOG = LoggerFactory.getLogger(RecipeCache.class);
    private static final int DISK_BLOCK = 4096;

    private final Path directory;
    private final boolean enabled;
    private final Cache<String, Long> files;

    public RecipeCache(Path directory, long maxBytes) {
        this.directory = directory;
        this.enabled = maxBytes > 0;
        this.files = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .<String, Long>weigher((_, bytes) -> Ints.saturatedCast(Math.ceilDiv(bytes, DISK_BLOCK) * DISK_BLOCK))
                .evictionListener((name, _, _) -> delete(requireNonNull(name)))
                .build();
    }

    /// Counts the files of earlier runs against the bound. Reads need not wait for it.
    public void adoptFiles() {
        try (var found = Files.newDirectoryStream(directory)) {
            found.forEach(file ->
                    files.put(file.getFileName().toString(), file.toFile().length()));
        } catch (IOException e) {
            LOG.debug("No recipes are cached yet.", e);
        }
    }

    void put(PackId id, List<BlobContent> blobs) {
        if (!enabled) {
            return;
        }
        try {
            Files.createDirectories(directory);
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(directory.resolve(fileName(id))))) {
                for (BlobContent blob : blobs) {
                    blob.open().transferTo(out);
                }
            }
            files.put(fileName(id), (long) blobs.size() * blobs.getFirst().length());
        } catch (IOException e) {
            LOG.debug("Cannot cache a recipe pack.", e);
            remove(id);
        }
    }

    public boolean enabled() {
        return enabled;
    }

    public @Nullable Shares get(Pool pool, Extent copy) {
        Pack pack = copy.pack();
        if (!enabled) {
            return null;
        }
        byte[][] shares = new byte[pool.n()][];
        try (var file =
                new RandomAccessFile(directory.resolve(fileName(pack.id())).toFile(), "r")) {
            for (int i = 0; i < pool.k(); i++) {
                shares[i] = new byte[copy.length()];
                file.seek((long) i * pack.length() + copy.offset());
                file.readFully(shares[i]);
            }
            var _ = files.getIfPresent(fileName(pack.id())); // Counts as a use.
            return new Shares(shares, 0, copy.length());
        } catch (IOException _) {
            return null;
        }
    }

    public void remove(PackId id) {
        files.invalidate(fileName(id));
        delete(fileName(id));
    }

    /// Deletes the files of all other packs. Unlike the rest of this class, it fails if it cannot.
    public void keepOnly(Predicate<PackId> wanted) {
        try (var found = Files.newDirectoryStream(directory)) {
            for (Path file : found) {
                String name = file.getFileName().toString();
                if (name.matches("[0-9a-f]{32}")
                        && !wanted.test(
                                PackId.read(ByteBuffer.wrap(HexFormat.of().parseHex(name))))) {
                    files.invalidate(name);
                    Files.deleteIfExists(file);
                }
            }
        } catch (NoSuchFileException e) {
            LOG.debug("No recipes are cached yet.", e);
        } catch (IOException | DirectoryIteratorException e) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    "The recipe cache in state/ cannot be cleared: %s.".formatted(e),
                    e);
        }
    }

    private void delete(String name) {
        try {
            Files.deleteIfExists(directory.resolve(name));
        } catch (IOException e) {
            LOG.debug("Cannot drop a cached recipe pack.", e);
        }
    }

    private static String fileName(PackId id) {
        return HexFormat.of().formatHex(id.bytes());
    }
}
