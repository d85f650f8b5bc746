package strew.cloud.policy;

import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.Throughput;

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
        Load load = new Load(up, uploads, content.length(), 0);
        return this.<@Nullable String>call("write " + name, load, () -> inner.put(name, content));
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        Load load = new Load(down, downloads, length, Math.min(length, BUFFERED_BYTES));
        return call("read " + name, load, () -> inner.get(name, offset, length));
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        byte[] bytes = call(
                "read " + name, answerOf(Math.min(maxLength, BUFFERED_BYTES)), () -> inner.getWhole(name, maxLength));
        try {
            downloads.acquire(bytes.length); // Only now is the length known.
        } catch (InterruptedException e) {
            throw watchdog.cancelled("read " + name);
        }
        return bytes;
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        return call("list " + prefix + "*", answerOf(PAGE_BYTES), () -> inner.list(prefix, token));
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

    /// Closing the urgent view leaves the cloud open.
    @Override
    public void close() {
        if (!urgent) {
            inner.close();
        }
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
