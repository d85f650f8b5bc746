package strew.cloud.directory;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;
import static strew.cloud.CloudException.Kind.FULL;

import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;
import strew.cloud.CloudException;

/// Writes and deletes files under a root so that a power cut leaves each one whole or absent.
final class BlobFiles {
    private static final Logger LOG = LoggerFactory.getLogger(BlobFiles.class);

    /// A younger temporary file may belong to another process that is still writing it.
    private static final Duration STALE_AFTER = Duration.ofHours(1);

    private static final int MAX_KNOWN_DIRECTORIES = 4096;

    /// File systems refuse writes a little before their free space reaches zero.
    private static final long SLACK_BYTES = 1 << 20;

    /// Java hides errno. A quota or a lack of inodes shows only in the text.
    private static final Pattern NO_SPACE = Pattern.compile("No space left|[Qq]uota exceeded");

    private final Path root;
    private final Path scratch;
    private final Transfers transfers;

    /// Directories whose entry in their parent is synced. Existing is not enough: its creator may not have synced it
    /// yet.
    private final Set<Path> durable = Collections.newSetFromMap(CacheBuilder.newBuilder()
            .maximumSize(MAX_KNOWN_DIRECTORIES)
            .<Path, Boolean>build()
            .asMap());

    private volatile Instant nextSweep = Instant.MIN;

    BlobFiles(Path root, Transfers transfers) {
        this.transfers = transfers;
        this.root = root;
        this.scratch = root.resolve(".tmp");
    }

    /// Returns the attributes of what it wrote, even if another write or a delete has followed.
    BasicFileAttributes write(Path file, BlobContent content) throws IOException {
        sweepIfDue();
        Path temporary = scratch.resolve(UUID.randomUUID() + ".part");
        Path directory = parentOf(file);
        try {
            create(scratch);
            transfers.write(temporary, content);
            BasicFileAttributes written = Files.readAttributes(temporary, BasicFileAttributes.class);
            create(directory);
            Files.move(temporary, file, ATOMIC_MOVE);
            force(directory);
            for (Path child = directory; !child.equals(root); child = parentOf(child)) {
                if (!durable.contains(child)) {
                    force(parentOf(child));
                    durable.add(child);
                }
            }
            return written;
        } catch (IOException e) {
            // Checked before deleting the partial file frees its space.
            boolean full = isFull(e, content.length());
            discard(temporary);
            throw full ? new CloudException(FULL, "the disk that holds " + root + " is full", e) : e;
        }
    }

    void delete(Path file) throws IOException {
        if (Files.deleteIfExists(file)) {
            force(parentOf(file));
        }
    }

    /// One level at a time, so that a missing root is an error and is never made.
    private void create(Path directory) throws IOException {
        if (directory.equals(root) || Files.isDirectory(directory)) {
            return;
        }
        create(parentOf(directory));
        durable.remove(directory);
        try {
            Files.createDirectory(directory);
        } catch (FileAlreadyExistsException e) {
            if (!Files.isDirectory(directory)) {
                throw new IOException(directory + " is not a directory", e);
            }
        }
    }

    private static void force(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    private boolean isFull(IOException failure, int length) {
        if (failure instanceof AccessDeniedException || failure instanceof NoSuchFileException) {
            return false;
        }
        if (NO_SPACE.matcher(String.valueOf(failure.getMessage())).find()) {
            return true;
        }
        try {
            FileStore disk = Files.getFileStore(root);
            // Some FUSE mounts report no sizes at all.
            return !disk.isReadOnly() && disk.getTotalSpace() > 0 && disk.getUsableSpace() < length + SLACK_BYTES;
        } catch (IOException e) {
            failure.addSuppressed(e);
            return false;
        }
    }

    /// Removes what a crash left behind. Only writers do it, so a read-only recovery changes nothing.
    private void sweepIfDue() {
        Instant now = Instant.now();
        if (now.isBefore(nextSweep)) {
            return;
        }
        nextSweep = now.plus(STALE_AFTER);
        try {
            deleteUnfinished(STALE_AFTER);
        } catch (IOException e) {
            LOG.debug("Cannot delete the stale files in {}", scratch, e);
        }
    }

    /// Deletes the temporary files that nothing has written to for that long.
    void deleteUnfinished(Duration age) throws IOException {
        Instant limit = Instant.now().minus(age);
        try (DirectoryStream<Path> leftovers = Files.newDirectoryStream(scratch, "*.part")) {
            for (Path file : leftovers) {
                if (isOlder(file, limit)) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (NoSuchFileException _) {
            // Nothing has been written yet.
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
    }

    private static boolean isOlder(Path file, Instant limit) throws IOException {
        try {
            return Files.getLastModifiedTime(file).toInstant().isBefore(limit);
        } catch (NoSuchFileException _) {
            return false; // Its writer has just finished.
        }
    }

    private static void discard(Path temporary) {
        try {
            Files.deleteIfExists(temporary);
        } catch (IOException e) {
            LOG.debug("Cannot remove {}; a later sweep will try again", temporary, e);
        }
    }

    private static Path parentOf(Path path) {
        return requireNonNull(path.getParent());
    }
}
