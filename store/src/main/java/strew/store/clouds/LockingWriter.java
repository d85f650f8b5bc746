package strew.store.clouds;

import com.google.common.base.Strings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.store.config.LockPeriod;
import strew.store.runtime.Host;

/// A cloud whose puts take the provider lock that its configuration asks for.
public final class LockingWriter implements Cloud {
    /// These are never locked: the reserve must give way at once, a revocation must remove what was published, and
    /// the journal's start is only a hint.
    public static final List<String> UNLOCKED_PREFIXES = List.of(Reserve.PREFIX, "published/", "journal-start/");

    private final Host host;
    private final Supplier<Instant> clock;
    private final @Nullable Duration lock;
    private final Cloud inner;

    public LockingWriter(Host host, Supplier<Instant> clock, @Nullable Duration lock, Cloud inner) {
        this.host = host;
        this.clock = clock;
        this.lock = lock;
        this.inner = inner;
    }

    /// The time by which a cloud's locks are dated. The provider's clock ends them, so it wins where the two differ.
    static Instant now(Host host, Instant believed, Cloud cloud) {
        return cloud.providerTime()
                .map(seen -> seen.date().plus(host.since(seen.seenNanos())))
                .filter(time -> Duration.between(time, believed).abs().compareTo(LockPeriod.CLOCK_TOLERANCE) > 0)
                .orElse(believed);
    }

    StoredBlob store(String name, BlobContent content) throws CloudException {
        if (lock == null || UNLOCKED_PREFIXES.stream().anyMatch(name::startsWith)) {
            return StoredBlob.unlocked(inner.put(name, content));
        }
        Instant until = new LockPeriod(lock).until(now(host, clock.get(), inner));
        CloudVersions.Stored stored = inner.versions().put(name, content, until);
        return new StoredBlob(Strings.nullToEmpty(stored.checksum()), stored.version(), until.toEpochMilli());
    }

    @Override
    public @Nullable String put(String name, BlobContent content) throws CloudException {
        return Strings.emptyToNull(store(name, content).checksum());
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        return inner.get(name, offset, length);
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        return inner.getWhole(name, maxLength);
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        return inner.list(prefix, token);
    }

    @Override
    public void delete(String name) throws CloudException {
        inner.delete(name);
    }

    @Override
    public CloudVersions versions() {
        return inner.versions();
    }

    @Override
    public Optional<ProviderTime> providerTime() {
        return inner.providerTime();
    }

    @Override
    public void close() {
        inner.close();
    }
}
