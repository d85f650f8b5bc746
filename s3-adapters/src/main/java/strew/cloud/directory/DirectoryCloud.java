package strew.cloud.directory;

import static com.google.common.base.Preconditions.checkArgument;
import static strew.cloud.CloudException.Kind.CANCELLED;
import static strew.cloud.CloudException.Kind.NOT_FOUND;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.cloud.CloudException.Kind.TRANSIENT;
import static strew.cloud.CloudException.Kind.WRONG_LENGTH;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobNames;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;

/// Keeps each blob as a file under a root. It never creates the root, since a missing one may be an unmounted disk.
public final class DirectoryCloud implements Cloud {
    private static final int PAGE_BLOBS = 50_000;

    private final Path root;
    private final int pageBlobs;
    private final Transfers transfers;
    private final BlobFiles files;
    private final DiskThreads threads = new DiskThreads();

    public DirectoryCloud(Path root) {
        this(root, PAGE_BLOBS);
    }

    DirectoryCloud(Path root, int pageBlobs) {
        this.root = root.toAbsolutePath();
        this.pageBlobs = pageBlobs;
        this.transfers = new Transfers(this.root);
        this.files = new BlobFiles(this.root, transfers);
    }

    @Override
    public String put(String name, BlobContent content) throws CloudException {
        Path file = fileOf(name);
        return onDisk("write " + name, () -> changeToken(files.write(file, content)));
    }

    /// Stands in for a checksum, which no file system gives. It changes when a program writes to the file, but not when
    /// the disk rots.
    static String changeToken(BasicFileAttributes file) {
        return "%x-%x".formatted(file.size(), file.lastModifiedTime().to(TimeUnit.NANOSECONDS));
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        checkArgument(offset >= 0 && length > 0, "not a range: %s bytes at %s", length, offset);
        Path file = fileOf(name);
        return read(name, file, () -> transfers.read(file, offset, length));
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        Path file = fileOf(name);
        return read(name, file, () -> {
            try (FileChannel channel = FileChannel.open(file)) {
                long size = channel.size();
                if (size > maxLength) {
                    throw new CloudException(
                            WRONG_LENGTH,
                            "%s has %d bytes, more than the %d expected".formatted(file, size, maxLength));
                }
                return transfers.readWhole(file, channel, (int) size);
            }
        });
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        BlobNames.checkPrefix(prefix);
        return onDisk("list " + prefix + "*", () -> {
            BlobPage page = new PageWalk(root, prefix, token, pageBlobs).page();
            requireRoot();
            return page;
        });
    }

    @Override
    public void delete(String name) throws CloudException {
        Path file = fileOf(name);
        onDisk("delete " + name, () -> {
            files.delete(file);
            requireRoot();
            return file;
        });
    }

    @Override
    public void deleteUnfinished(Duration age) throws CloudException {
        onDisk("delete unfinished files", () -> {
            files.deleteUnfinished(age);
            return age;
        });
    }

    @Override
    public long free() throws CloudException {
        return onDisk("measure the free space", () -> {
            FileStore disk = Files.getFileStore(root);
            // Some FUSE mounts report no sizes at all.
            return disk.getTotalSpace() > 0 ? disk.getUsableSpace() : Long.MAX_VALUE;
        });
    }

    @Override
    public void close() {
        threads.close();
    }

    private Path fileOf(String name) {
        return root.resolve(BlobNames.check(name));
    }

    private byte[] read(String name, Path file, DiskThreads.Job<byte[]> job) throws CloudException {
        return onDisk("read " + name, () -> {
            try {
                return job.run();
            } catch (NoSuchFileException e) {
                requireRoot();
                throw new CloudException(NOT_FOUND, file + " does not exist", e);
            } catch (EOFException e) {
                throw new CloudException(WRONG_LENGTH, file + " is shorter than expected", e);
            }
        });
    }

    private void requireRoot() throws CloudException {
        if (!Files.isDirectory(root)) {
            throw new CloudException(REFUSED, root + " is missing or is not a directory: is its disk mounted?");
        }
    }

    private <T> T onDisk(String action, DiskThreads.Job<T> job) throws CloudException {
        try {
            return threads.run(() -> {
                try {
                    return job.run();
                } catch (CloudException e) {
                    throw e;
                } catch (IOException e) {
                    requireRoot();
                    throw explain(action, e);
                }
            });
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CloudException(CANCELLED, "cannot %s in %s: interrupted".formatted(action, root), e);
        } catch (CloudException e) {
            throw e;
        } catch (IOException e) {
            throw new CloudException(REFUSED, "cannot %s in %s: %s".formatted(action, root, e.getMessage()), e);
        }
    }

    private CloudException explain(String action, IOException e) throws IOException {
        String what = "cannot %s in %s: ".formatted(action, root);
        if (e instanceof AccessDeniedException) {
            return new CloudException(REFUSED, what + "no permission for " + e.getMessage(), e);
        }
        if (Files.getFileStore(root).isReadOnly()) {
            return new CloudException(REFUSED, what + "the disk is mounted read-only (" + e.getMessage() + ")", e);
        }
        return new CloudException(TRANSIENT, what + e.getMessage(), e);
    }
}
