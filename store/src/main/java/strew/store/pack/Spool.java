package strew.store.pack;

import com.google.common.collect.Iterators;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;
import strew.store.StoreException;
import strew.store.keys.Keyring;
import strew.store.runtime.Folder;

/// Blobs that their clouds did not take, kept on the gateway's disk as the spare of packs that only k clouds hold.
///
/// The catalog knows nothing of them, so it is never wrong about a disk that has been lost. The files are the index.
public final class Spool {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);
    private static final Pattern NAME = Pattern.compile("([0-9a-f]{32})\\.([1-5]?[0-9]|6[0-3])");
    private static final int DISK_BLOCK = 4096;
    private static final int BATCH = 1000;
    // The catalog shares the disk, and needs room to compact.
    private static final long LEAST_FREE = 1L << 30;

    /// The blob of one pack for one of its pool's clouds.
    public record Blob(PackId pack, int cloud) {
        private String fileName() {
            return HexFormat.of().formatHex(pack.bytes()) + "." + cloud;
        }

        private static @Nullable Blob parse(String fileName) {
            var parts = NAME.matcher(fileName);
            return parts.matches()
                    ? new Blob(
                            PackId.read(ByteBuffer.wrap(HexFormat.of().parseHex(parts.group(1)))),
                            Integer.parseInt(parts.group(2)))
                    : null;
        }
    }

    /// Is called when the spool needs draining. It must be quick.
    public interface Listener {
        void changed(boolean damaged);
    }

    private final Folder folder;
    private final Keyring keyring;
    private final long limit;
    private final Set<Blob> damaged = ConcurrentHashMap.newKeySet();
    private volatile Listener listener = _ -> {};
    private long used;
    private long reserved;
    private int changing;
    private long changes;

    public Spool(Folder folder, Keyring keyring, long limit) {
        this.folder = folder;
        this.keyring = keyring;
        this.limit = limit;
        try {
            recount();
        } catch (StoreException e) {
            LOG.warn("{}", e.getMessage()); // The clouds hold k blobs of every pack, so the store works without it.
        }
    }

    public void whenChanged(Listener changed) {
        listener = changed;
    }

    /// The disk space that its files take.
    public synchronized long used() {
        return used;
    }

    public long limit() {
        return limit;
    }

    /// Room for one blob, until it is closed.
    final class Room implements AutoCloseable {
        private final long bytes;
        private final @Nullable String lack;

        private Room(long bytes, @Nullable String lack) {
            this.bytes = bytes;
            this.lack = lack;
        }

        /// Why there is no room after all, as [#lackOfRoom] words it.
        @Nullable
        String lack() {
            return lack;
        }

        @Override
        public void close() {
            synchronized (Spool.this) {
                reserved -= bytes;
            }
        }
    }

    Room reserve(int length) {
        long free = folder.free();
        synchronized (this) {
            String lack = lackOfRoom(reserved + blocks(length), free);
            long bytes = lack == null ? blocks(length) : 0;
            reserved += bytes;
            return new Room(bytes, lack);
        }
    }

    /// Why a blob of this length would not fit, as a clause, or null if it would.
    public @Nullable String lackOfRoom(int length) {
        return lackOfRoom(blocks(length), folder.free());
    }

    private synchronized @Nullable String lackOfRoom(long bytes, long free) {
        if (used + bytes > limit) {
            return "the spool has reached `spool_size`";
        }
        return free - bytes < LEAST_FREE ? "the spool must leave 1 GiB free on the disk of state/" : null;
    }

    /// Stores a blob durably, in place of any damaged copy of it.
    public void write(Blob blob, BlobContent content) {
        try {
            change(blob, () -> writeOrRemove(blob.fileName(), content));
        } finally {
            listener.changed(false);
        }
    }

    /// A part of a blob is of no use, and may be what has filled the disk.
    private void writeOrRemove(String name, BlobContent content) throws IOException {
        try {
            folder.write(name, content);
        } catch (IOException e) {
            if (folder.size(name) > 0) {
                folder.delete(name);
            }
            throw e;
        }
    }

    public void delete(Blob blob) {
        change(blob, () -> folder.delete(blob.fileName()));
    }

    private interface Change {
        void run() throws IOException;
    }

    private void change(Blob blob, Change change) {
        long before = blocks(folder.size(blob.fileName()));
        synchronized (this) {
            changing++;
        }
        try {
            change.run();
            damaged.remove(blob);
        } catch (IOException e) {
            throw failure(e);
        } finally {
            long after = blocks(folder.size(blob.fileName()));
            synchronized (this) {
                used += after - before;
                changing--;
                changes++;
            }
        }
    }

    /// Bit i is set if the pack's blob i is here and not known to be damaged, and its cloud lacks it.
    public long clouds(Pack pack) {
        long clouds = 0;
        for (int cloud = 0; cloud < pack.blobs().size(); cloud++) {
            Blob blob = new Blob(pack.id(), cloud);
            if (!pack.heldBy(cloud) && !damaged.contains(blob) && folder.size(blob.fileName()) == pack.length()) {
                clouds |= 1L << cloud;
            }
        }
        return clouds;
    }

    public boolean isDamaged(Blob blob) {
        return damaged.contains(blob);
    }

    /// A range of a blob, which the caller must check, or null if it is not here.
    byte @Nullable [] read(Pack pack, int cloud, int offset, int length) {
        Blob blob = new Blob(pack.id(), cloud);
        try {
            return folder.read(blob.fileName(), offset, length);
        } catch (IOException e) {
            reportDamage(blob, e.toString());
            return null;
        }
    }

    /// A whole blob whose MAC is right, or else null.
    public byte @Nullable [] verified(Pack pack, int cloud) {
        byte[] bytes = read(pack, cloud, 0, pack.length());
        if (bytes != null && !pack.matches(keyring, cloud, bytes)) {
            reportDamage(new Blob(pack.id(), cloud), "Its MAC is wrong.");
            return null;
        }
        return bytes;
    }

    /// The file stays until it is rebuilt, since its other chunks may still be needed.
    private void reportDamage(Blob blob, String why) {
        if (damaged.add(blob)) {
            LOG.warn("The spool's file {} is damaged, and will be rebuilt. {}", blob.fileName(), why);
            listener.changed(true);
        }
    }

    /// Hands over the blobs, a bounded number at a time. Those that come or go meanwhile may be left out.
    public void forEachBatch(Consumer<List<Blob>> work) {
        try (Stream<String> names = folder.list()) {
            Iterators.partition(names.iterator(), BATCH)
                    .forEachRemaining(batch -> work.accept(batch.stream()
                            .flatMap(name -> Stream.ofNullable(Blob.parse(name)))
                            .toList()));
        } catch (IOException | UncheckedIOException e) {
            throw failure(e);
        }
    }

    /// Measures the files again, in case something else has changed them.
    public void recount() {
        long changesAtFirst;
        synchronized (this) {
            changesAtFirst = changes;
        }
        long[] total = {0};
        forEachBatch(blobs -> blobs.forEach(blob -> total[0] += blocks(folder.size(blob.fileName()))));
        synchronized (this) {
            if (changes == changesAtFirst && changing == 0) {
                used = total[0];
            }
        }
    }

    private static long blocks(long bytes) {
        return Math.ceilDiv(bytes, DISK_BLOCK) * DISK_BLOCK;
    }

    private static StoreException failure(Exception cause) {
        return new StoreException(
                StoreException.Reason.UNAVAILABLE, "The spool in state/ cannot be used: %s.".formatted(cause), cause);
    }
}
