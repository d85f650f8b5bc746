package strew.gateway.restore;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.base.Splitter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import strew.gateway.terminal.CommandException;
import strew.keyservice.files.DurableFiles;
import strew.store.kit.KitReader;

/// The folder that a restore fills. Whatever the names, it writes only inside it, and through no symbolic link.
public final class Destination implements AutoCloseable {
    /// Holds the files that are not whole yet.
    static final String DRAFTS = ".strew-restore";

    /// FAT keeps times to two seconds.
    private static final Duration COARSEST_TIME = Duration.ofSeconds(2);
    private static final int BUFFER_BYTES = 128 << 10;

    private final Path root;
    private final Path drafts;
    private final boolean overwrite;
    private final FileChannel lock;
    private final AtomicLong draftsMade = new AtomicLong();

    public Destination(Path folder, boolean overwrite) throws IOException {
        DurableFiles.createPrivateDirectory(folder);
        this.root = folder.toRealPath();
        this.overwrite = overwrite;
        this.drafts = requireFolder(root.resolve(DRAFTS));
        this.lock = FileChannel.open(drafts.resolve("lock"), CREATE, WRITE, NOFOLLOW_LINKS);
        if (lock.tryLock() == null) {
            lock.close();
            throw new CommandException("Another restore is writing to %s: wait for it to end.".formatted(folder));
        }
        try (DirectoryStream<Path> left = Files.newDirectoryStream(drafts, "*.part")) {
            for (Path draft : left) {
                Files.delete(draft);
            }
        }
    }

    /// Restores an object under a name whose folders are set apart by slashes. Gives false if it was there already.
    boolean restore(String name, KitReader.Item item, KitReader.Body body) throws IOException {
        if (name.isEmpty() || name.endsWith("/")) {
            if (item.size() > 0) {
                throw new IOException("Its key ends with a slash, which no file's name can.");
            }
            return !name.isEmpty() && makeFolder(place(name.substring(0, name.length() - 1)));
        }
        Path file = place(name);
        if (isThere(file, item)) {
            return false;
        }
        Path draft = drafts.resolve(draftsMade.incrementAndGet() + ".part");
        try {
            write(draft, item, body);
            // Checked again, since a download is slow, and a file system may treat two names as one, such as by
            // ignoring case.
            if (isThere(place(name), item)) {
                throw new IOException(file + " was made by something else meanwhile.");
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        return true;
    }

    private static void write(Path draft, KitReader.Item item, KitReader.Body body) throws IOException {
        try (FileChannel channel = FileChannel.open(draft, CREATE_NEW, WRITE)) {
            var out = new BufferedOutputStream(
                    Channels.newOutputStream(channel), Math.clamp(item.size(), 1, BUFFER_BYTES));
            body.copyTo(out);
            out.flush();
            channel.force(true);
        }
        Files.setLastModifiedTime(draft, FileTime.from(item.modified()));
    }

    /// The path for a name. Creates the folders above it.
    private Path place(String name) throws IOException {
        List<String> parts = Splitter.on('/').splitToList(name);
        if (parts.contains("") || parts.contains(".") || parts.contains("..")) {
            throw new IOException("Its key has an empty part, or one that is . or .., so it is no file's name.");
        }
        if (parts.getFirst().equalsIgnoreCase(DRAFTS)) {
            throw new IOException("The restore itself uses the name " + DRAFTS + ".");
        }
        Path path;
        try {
            path = root.resolve(name);
        } catch (InvalidPathException _) {
            throw new IOException("Its key has a character that no file's name can have here.");
        }
        Path folder = root;
        for (String part : parts.subList(0, parts.size() - 1)) {
            folder = requireFolder(folder.resolve(part));
        }
        return path;
    }

    private static Path requireFolder(Path folder) throws IOException {
        makeFolder(folder);
        return folder;
    }

    /// Gives false if it was there already.
    private static boolean makeFolder(Path folder) throws IOException {
        if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
            return false;
        }
        try {
            Files.createDirectory(folder);
        } catch (FileAlreadyExistsException _) {
            if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
                throw new IOException(folder + " is in the way: it is a file or a link, and not a folder.");
            }
        }
        return true;
    }

    /// Whether an earlier run restored it. Fails if something else is there that must stay.
    private boolean isThere(Path file, KitReader.Item item) throws IOException {
        BasicFileAttributes found = attributes(file);
        if (found == null) {
            return false;
        }
        if (!found.isRegularFile()) {
            throw new IOException(file + " is in the way: it is a folder or a link, and not a file.");
        }
        if (found.size() == item.size() && sameTime(found.lastModifiedTime().toInstant(), item.modified())) {
            return true;
        }
        if (!overwrite) {
            throw new IOException(file + " exists, with another size or time: --overwrite replaces it.");
        }
        return false;
    }

    private static boolean sameTime(Instant onDisk, Instant stored) {
        return onDisk.equals(stored)
                || (onDisk.equals(onDisk.truncatedTo(ChronoUnit.SECONDS))
                        && Duration.between(onDisk, stored).abs().compareTo(COARSEST_TIME) < 0);
    }

    private static @Nullable BasicFileAttributes attributes(Path file) throws IOException {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
        } catch (NoSuchFileException _) {
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            Files.delete(drafts.resolve("lock"));
        }
        // This fails unless it is empty, which is what is wanted.
        var _ = drafts.toFile().delete();
    }
}
