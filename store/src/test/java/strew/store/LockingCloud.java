package strew.store;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.VersionPage;

/// A bucket in memory with versions, delete markers and strict locks, which behaves as S3's does.
public final class LockingCloud implements Cloud {
    private static final int PAGE = 40;

    /// A version, or with no bytes a delete marker. One that was never locked has a lock that ended in 1970.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record Version(String name, String id, byte[] bytes, Instant created, Instant until) {
        public boolean marker() {
            return bytes == null;
        }

        public int length() {
            return marker() ? 0 : bytes.length;
        }

        String checksum() {
            return marker() ? null : Integer.toHexString(Arrays.hashCode(bytes));
        }
    }

    /// The calls so far, such as "extend packs/00/…".
    public final Multiset<String> calls = ConcurrentHashMultiset.create();

    /// Without versioning a put replaces, a delete is final, and nothing can be locked.
    public volatile boolean versioned = true;

    /// Whether it cuts the dates of versions to a second, as most providers do.
    public volatile boolean roundsDates;

    /// How far its dates are behind the clock.
    public volatile Duration lag = Duration.ZERO;

    private final String bucket;
    private final Supplier<Instant> clock;
    private final LongSupplier nanoTime;
    /// Each name's versions, the oldest first.
    private final NavigableMap<String, List<Version>> blobs = new TreeMap<>();
    private long made;

    /// @param clock the provider's, which dates versions and ends locks
    /// @param nanoTime that of the host which the store runs on
    public LockingCloud(String bucket, Supplier<Instant> clock, LongSupplier nanoTime) {
        this.bucket = bucket;
        this.clock = clock;
        this.nanoTime = nanoTime;
    }

    /// Every version and marker under a prefix, by name and then the oldest first.
    public synchronized List<Version> all(String prefix) {
        return blobs.subMap(prefix, prefix + "~").values().stream()
                .flatMap(List::stream)
                .toList();
    }

    /// What calls without a version find under a prefix.
    public synchronized List<Version> visible(String prefix) {
        return visible(blobs.subMap(prefix, true, prefix + "~", false)).toList();
    }

    /// Changes every version of a name, whatever its lock, as only the provider can. Null removes the name.
    public synchronized void damage(String name, UnaryOperator<byte[]> change) {
        if (change == null) {
            blobs.remove(name);
        } else {
            blobs.get(name)
                    .replaceAll(was -> was.marker()
                            ? was
                            : new Version(name, was.id(), change.apply(was.bytes()), was.created(), was.until()));
        }
    }

    /// Loses all that a thief could delete before `time`: the markers, and the versions whose locks end sooner.
    public synchronized void keepOnlyLocked(Instant time) {
        blobs.values()
                .forEach(
                        versions -> versions.removeIf(version -> version.until().isBefore(time)));
        blobs.values().removeIf(List::isEmpty);
    }

    @Override
    public synchronized String put(String name, BlobContent content) {
        return add(name, content, Instant.EPOCH).checksum();
    }

    @Override
    public synchronized byte[] get(String name, long offset, int length) throws CloudException {
        return range(read(name, null), offset, length);
    }

    @Override
    public synchronized byte[] getWhole(String name, int maxLength) throws CloudException {
        return whole(read(name, null), maxLength);
    }

    @Override
    public synchronized BlobPage list(String prefix, String token) {
        return listAfter(prefix, null, token);
    }

    @Override
    public synchronized BlobPage listAfter(String prefix, String after, String token) {
        calls.add("list " + prefix);
        String last = token != null ? token : after;
        var names = blobs.subMap(last == null ? prefix : last, last == null, prefix + "~", false);
        calls.add(
                "scan a marker under " + prefix,
                names.size() - (int) visible(names).count());
        List<BlobInfo> page = visible(names)
                .limit(PAGE)
                .map(top -> new BlobInfo(top.name(), top.length(), top.created(), top.checksum()))
                .toList();
        return new BlobPage(page, page.size() < PAGE ? null : page.getLast().name());
    }

    @Override
    public synchronized void delete(String name) {
        calls.add("delete " + name);
        if (versioned) {
            push(name, null, Instant.EPOCH);
        } else {
            blobs.remove(name);
        }
    }

    @Override
    public Optional<ProviderTime> providerTime() {
        return Optional.of(new ProviderTime(clock.get().minus(lag), nanoTime.getAsLong()));
    }

    @Override
    public CloudVersions versions() {
        return versioned ? new Versions() : CloudVersions.NONE;
    }

    @Override
    public void close() {}

    private static Stream<Version> visible(NavigableMap<String, List<Version>> names) {
        return names.values().stream().map(List::getLast).filter(top -> !top.marker());
    }

    private Version add(String name, BlobContent content, Instant until) {
        calls.add("put " + name);
        if (!versioned) {
            blobs.remove(name);
        }
        return push(name, Bytes.concat(content.pieces().toArray(byte[][]::new)), until);
    }

    private Version push(String name, byte[] bytes, Instant until) {
        // Ids differ between buckets, and sort by age within one.
        String id = "%08x-%s".formatted(++made, bucket);
        Instant now = clock.get().minus(lag);
        Version version = new Version(name, id, bytes, roundsDates ? now.truncatedTo(ChronoUnit.SECONDS) : now, until);
        blobs.computeIfAbsent(name, _ -> new ArrayList<>()).add(version);
        return version;
    }

    private Version read(String name, String id) throws CloudException {
        calls.add("get " + name);
        return find(name, id);
    }

    /// With no id, the latest.
    private Version find(String name, String id) throws CloudException {
        return blobs.getOrDefault(name, List.of()).reversed().stream()
                .filter(version -> id == null || version.id().equals(id))
                .findFirst()
                .filter(version -> !version.marker())
                .orElseThrow(() -> new CloudException(CloudException.Kind.NOT_FOUND, name + " does not exist."));
    }

    private static byte[] range(Version version, long offset, int length) throws CloudException {
        if (offset + length > version.length()) {
            throw new CloudException(CloudException.Kind.WRONG_LENGTH, version.name() + " ends sooner.");
        }
        return Arrays.copyOfRange(version.bytes(), (int) offset, (int) offset + length);
    }

    private static byte[] whole(Version version, int maxLength) throws CloudException {
        if (version.length() > maxLength) {
            throw new CloudException(CloudException.Kind.WRONG_LENGTH, version.name() + " is too long.");
        }
        return version.bytes().clone();
    }

    private final class Versions implements CloudVersions {
        @Override
        public Stored put(String name, BlobContent content, Instant until) throws CloudException {
            synchronized (LockingCloud.this) {
                Version version = add(name, content, requireFuture(until));
                return new Stored(version.id(), version.checksum());
            }
        }

        @Override
        public void extend(String name, String id, Instant until) throws CloudException {
            synchronized (LockingCloud.this) {
                calls.add("extend " + name);
                Version was = find(name, id);
                if (requireFuture(until).isAfter(was.until())) {
                    List<Version> versions = blobs.get(name);
                    versions.set(versions.indexOf(was), new Version(name, id, was.bytes(), was.created(), until));
                }
            }
        }

        @Override
        public Optional<Instant> lockedUntil(String name, String id) throws CloudException {
            synchronized (LockingCloud.this) {
                calls.add("lockedUntil " + name);
                return Optional.of(find(name, id).until()).filter(Instant.EPOCH::isBefore);
            }
        }

        @Override
        public byte[] get(String name, String id, long offset, int length) throws CloudException {
            synchronized (LockingCloud.this) {
                return range(read(name, id), offset, length);
            }
        }

        @Override
        public byte[] getWhole(String name, String id, int maxLength) throws CloudException {
            synchronized (LockingCloud.this) {
                return whole(read(name, id), maxLength);
            }
        }

        /// The newest of each name first. The token is the last name and id.
        @Override
        public VersionPage list(String prefix, String token) {
            synchronized (LockingCloud.this) {
                calls.add("versions " + prefix);
                String[] last = token == null ? new String[] {prefix, "~"} : token.split(" ", 2);
                List<BlobVersion> page = blobs.subMap(last[0], prefix + "~").values().stream()
                        .flatMap(versions -> versions.reversed().stream()
                                .map(version -> describe(version, version.equals(versions.getLast()))))
                        .filter(listed -> !listed.name().equals(last[0])
                                || listed.version().compareTo(last[1]) < 0)
                        .limit(PAGE)
                        .toList();
                return new VersionPage(
                        page,
                        page.size() < PAGE
                                ? null
                                : page.getLast().name() + " " + page.getLast().version());
            }
        }

        @Override
        public void delete(String name, String id) throws CloudException {
            synchronized (LockingCloud.this) {
                calls.add("delete " + name);
                List<Version> versions = blobs.getOrDefault(name, new ArrayList<>());
                if (versions.stream()
                        .anyMatch(was -> was.id().equals(id) && was.until().isAfter(clock.get()))) {
                    throw new CloudException(CloudException.Kind.LOCKED, name + " is locked.");
                }
                versions.removeIf(was -> was.id().equals(id));
                if (versions.isEmpty()) {
                    blobs.remove(name);
                }
            }
        }

        @Override
        public Optional<String> whyNoLocks() {
            return Optional.empty();
        }

        private Instant requireFuture(Instant until) throws CloudException {
            if (!until.isAfter(clock.get())) {
                throw new CloudException(CloudException.Kind.REFUSED, "A lock must end in the future.");
            }
            return until;
        }

        private static BlobVersion describe(Version version, boolean latest) {
            return new BlobVersion(
                    version.name(),
                    version.id(),
                    version.length(),
                    version.created(),
                    version.checksum(),
                    version.marker(),
                    latest,
                    false);
        }
    }
}
