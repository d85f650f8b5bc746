package strew.cloud.policy;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.Throughput;
import strew.cloud.VersionPage;

/// Puts [CloudLimits] and [Retries] around a cloud that makes one try for each call.
public final class GuardedCloud implements Cloud {
    private static final Pacer UNPACED = new Pacer(0);

    /// A download shows progress in steps, behind the SDK's and TLS's buffers.
    private static final int BUFFERED_BYTES = 32 * 1024;

    /// A listing shows no progress until its whole page has arrived.
    private static final int PAGE_BYTES = 256 * 1024;

    /// What a call carries: its bytes, if they are known, and how many of them may arrive before progress is reported.
    private record Load(Direction direction, Pacer pacer, int bytes, int unreported) {}

    private final Cloud inner;
    private final Watchdog watchdog;
    private final CloudLimits limits;
    private final Retries retries;
    private final Slots slots;
    private final Direction up;
    private final Direction down;
    private final Pacer uploads;
    private final Pacer downloads;
    private final boolean urgent;

    public GuardedCloud(Cloud inner, String place, CloudLimits limits) {
        this(
                inner,
                new Watchdog(place, limits.stallTimeout()),
                limits,
                new Direction(true),
                new Direction(false),
                false);
    }

    private GuardedCloud(
            Cloud inner, Watchdog watchdog, CloudLimits limits, Direction up, Direction down, boolean urgent) {
        this.inner = inner;
        this.watchdog = watchdog;
        this.limits = limits;
        Retries ordinary = new Retries(Retries.REAL_TIME, limits.deadline());
        this.retries = urgent ? ordinary.urgent() : ordinary;
        this.slots = new Slots(urgent ? Integer.MAX_VALUE : limits.maxRequests());
        this.up = up;
        this.down = down;
        this.uploads = urgent ? UNPACED : new Pacer(limits.bytesPerSecond());
        this.downloads = urgent ? UNPACED : new Pacer(limits.bytesPerSecond());
        this.urgent = urgent;
    }

    @Override
    public @Nullable String put(String name, BlobContent content) throws CloudException {
        return this.<@Nullable String>write(name, content, () -> inner.put(name, content));
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        return read(name, length, () -> inner.get(name, offset, length));
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        return readWhole(name, maxLength, () -> inner.getWhole(name, maxLength));
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        return call("list " + prefix + "*", answerOf(PAGE_BYTES), () -> inner.list(prefix, token));
    }

    @Override
    public BlobPage listAfter(String prefix, String after, @Nullable String token) throws CloudException {
        return call("list " + prefix + "*", answerOf(PAGE_BYTES), () -> inner.listAfter(prefix, after, token));
    }

    @Override
    public void delete(String name) throws CloudException {
        call("delete " + name, answerOf(0), () -> {
            inner.delete(name);
            return name;
        });
    }

    @Override
    public long free() throws CloudException {
        return inner.free();
    }

    @Override
    public Cloud urgent() {
        return urgent ? this : new GuardedCloud(inner, watchdog, limits, up, down, true);
    }

    @Override
    public long bytesMoved() {
        return up.moved.sum() + down.moved.sum();
    }

    @Override
    public CloudVersions versions() {
        return new Versions(inner.versions());
    }

    @Override
    public void deleteUnfinished(Duration age) throws CloudException {
        inner.deleteUnfinished(age);
    }

    @Override
    public Optional<ProviderTime> providerTime() {
        return inner.providerTime();
    }

    /// Closing the urgent view leaves the cloud open.
    @Override
    public void close() {
        if (!urgent) {
            inner.close();
        }
    }

    private final class Versions implements CloudVersions {
        private final CloudVersions unguarded;

        Versions(CloudVersions unguarded) {
            this.unguarded = unguarded;
        }

        @Override
        public Stored put(String name, BlobContent content, Instant until) throws CloudException {
            return write(name, content, () -> unguarded.put(name, content, until));
        }

        @Override
        public void extend(String name, String version, Instant until) throws CloudException {
            call("lock " + name, answerOf(0), () -> {
                unguarded.extend(name, version, until);
                return name;
            });
        }

        @Override
        public Optional<Instant> lockedUntil(String name, String version) throws CloudException {
            return call("read the lock of " + name, answerOf(0), () -> unguarded.lockedUntil(name, version));
        }

        @Override
        public byte[] get(String name, String version, long offset, int length) throws CloudException {
            return read(name, length, () -> unguarded.get(name, version, offset, length));
        }

        @Override
        public byte[] getWhole(String name, String version, int maxLength) throws CloudException {
            return readWhole(name, maxLength, () -> unguarded.getWhole(name, version, maxLength));
        }

        @Override
        public VersionPage list(String prefix, @Nullable String token) throws CloudException {
            return call("list " + prefix + "*", answerOf(PAGE_BYTES), () -> unguarded.list(prefix, token));
        }

        @Override
        public void delete(String name, String version) throws CloudException {
            call("delete " + name, answerOf(0), () -> {
                unguarded.delete(name, version);
                return name;
            });
        }

        @Override
        public Optional<String> whyNoLocks() throws CloudException {
            return call("read the lock settings", answerOf(0), unguarded::whyNoLocks);
        }
    }

    private <T extends @Nullable Object> T write(String name, BlobContent content, Watchdog.Call<T> call)
            throws CloudException {
        return call("write " + name, new Load(up, uploads, content.length(), 0), call);
    }

    private byte[] read(String name, int length, Watchdog.Call<byte[]> call) throws CloudException {
        return call("read " + name, new Load(down, downloads, length, Math.min(length, BUFFERED_BYTES)), call);
    }

    private byte[] readWhole(String name, int maxLength, Watchdog.Call<byte[]> call) throws CloudException {
        byte[] bytes = call("read " + name, answerOf(Math.min(maxLength, BUFFERED_BYTES)), call);
        try {
            downloads.acquire(bytes.length); // Only now is the length known.
        } catch (InterruptedException e) {
            throw watchdog.cancelled("read " + name);
        }
        return bytes;
    }

    private Load answerOf(int unreported) {
        return new Load(down, UNPACED, 0, urgent ? 0 : unreported);
    }

    /// A call keeps its slot between tries, so that a throttled cloud sees fewer requests, not different ones in their
    /// place.
    private <T extends @Nullable Object> T call(String action, Load load, Watchdog.Call<T> call) throws CloudException {
        try {
            load.pacer().acquire(load.bytes());
            if (!slots.acquire(load.bytes(), limits.deadline())) {
                throw watchdog.timedOut(action, "earlier requests have filled max_requests", limits.deadline());
            }
            try {
                return retries.run(number -> {
                    if (number > 0) {
                        load.pacer().acquire(load.bytes());
                    }
                    return tryOnce(action, load, call);
                });
            } finally {
                slots.release(load.bytes());
            }
        } catch (InterruptedException e) {
            throw watchdog.cancelled(action);
        }
    }

    private <T extends @Nullable Object> T tryOnce(String action, Load load, Watchdog.Call<T> call)
            throws CloudException {
        Throughput.Transfer transfer = load.direction().throughput.begin(load.bytes());
        boolean succeeded = false;
        try {
            T result = watchdog.run(action, new TransferProgress(load.direction(), load.unreported()), call);
            succeeded = true;
            return result;
        } finally {
            transfer.end(succeeded);
        }
    }
}
