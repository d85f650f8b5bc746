package strew.cloud.policy;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;

/// Puts [CloudLimits] and [Retries] around a cloud that makes one try for each call.
public final class GuardedCloud implements Cloud {
    private static final Pacer UNPACED = new Pacer(0);

    private final Cloud inner;
    private final Watchdog watchdog;
    private final CloudLimits limits;
    private final Retries retries;
    private final Semaphore slots;
    private final Pacer uploads;
    private final Pacer downloads;
    private final boolean urgent;

    public GuardedCloud(Cloud inner, String place, CloudLimits limits) {
        this(inner, new Watchdog(place, limits.stallTimeout()), limits, false);
    }

    private GuardedCloud(Cloud inner, Watchdog watchdog, CloudLimits limits, boolean urgent) {
        this.inner = inner;
        this.watchdog = watchdog;
        this.limits = limits;
        Retries ordinary = new Retries(Retries.REAL_TIME, limits.deadline());
        this.retries = urgent ? ordinary.urgent() : ordinary;
        this.slots = new Semaphore(urgent ? Integer.MAX_VALUE : limits.maxRequests(), true);
        this.uploads = urgent ? UNPACED : new Pacer(limits.bytesPerSecond());
        this.downloads = urgent ? UNPACED : new Pacer(limits.bytesPerSecond());
        this.urgent = urgent;
    }

    @Override
    public @Nullable String put(String name, BlobContent content) throws CloudException {
        return this.<@Nullable String>call("write " + name, uploads, content.length(), () -> inner.put(name, content));
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        return call("read " + name, downloads, length, () -> inner.get(name, offset, length));
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        byte[] bytes = call("read " + name, UNPACED, 0, () -> inner.getWhole(name, maxLength));
        try {
            downloads.acquire(bytes.length); // Only now is the length known.
        } catch (InterruptedException e) {
            throw watchdog.cancelled("read " + name);
        }
        return bytes;
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        return call("list " + prefix + "*", UNPACED, 0, () -> inner.list(prefix, token));
    }

    @Override
    public void delete(String name) throws CloudException {
        call("delete " + name, UNPACED, 0, () -> {
            inner.delete(name);
            return name;
        });
    }

    @Override
    public Cloud urgent() {
        return urgent ? this : new GuardedCloud(inner, watchdog, limits, true);
    }

    /// Closing the urgent view leaves the cloud open.
    @Override
    public void close() {
        if (!urgent) {
            inner.close();
        }
    }

    /// A call keeps its slot between tries, so that a throttled cloud sees fewer requests, not other ones.
    private <T extends @Nullable Object> T call(String action, Pacer pacer, int bytes, Watchdog.Call<T> call)
            throws CloudException {
        try {
            pacer.acquire(bytes);
            if (!slots.tryAcquire(limits.deadline().toNanos(), NANOSECONDS)) {
                throw watchdog.timedOut(action, "earlier requests have filled max_requests", limits.deadline());
            }
            try {
                return retries.run(number -> {
                    if (number > 0) {
                        pacer.acquire(bytes);
                    }
                    return watchdog.run(action, call);
                });
            } finally {
                slots.release();
            }
        } catch (InterruptedException e) {
            throw watchdog.cancelled(action);
        }
    }
}
