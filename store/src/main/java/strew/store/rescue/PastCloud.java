package strew.store.rescue;

import static strew.store.rescue.VersionSearch.OLDEST_FIRST;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.clouds.StoreMarker;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.Position;
import strew.store.journal.log.Segment;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Escrow;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;

/// A locked cloud's marker and journal as they were at a time, by the provider's dates. It can only be read.
///
/// Of each name it shows the oldest version that opens, and it ignores delete markers. It holds only the names that a
/// replay may need, so neither weeks of older segments nor anything later takes memory.
final class PastCloud implements Cloud {
    /// Providers may round dates down by this much.
    static final Duration ROUNDING = Duration.ofSeconds(1);

    private static final int MOST_NAMES = 1_000_000;
    private static final int MAX_SMALL_BLOB_BYTES = 1 << 16;

    /// The newest, and one more in case that is not whole.
    private static final int CHECKPOINTS_SHOWN = 2;

    private final Cloud cloud;
    private final @Nullable Sealer sealer;
    private final Instant at;
    private final NavigableMap<String, BlobVersion> shown = new ConcurrentSkipListMap<>();

    /// @param sealer null while no key is known, when any version will do
    PastCloud(Cloud cloud, @Nullable Sealer sealer, Instant at) {
        this.cloud = cloud;
        this.sealer = sealer;
        this.at = at;
    }

    /// Shows the marker, and tells whether there was one. It is the newest that opens, since a retirement rewrites it.
    ///
    /// One from the last second is a last resort: its floor may call for a checkpoint that is left out.
    boolean showMarker() throws CloudException {
        List<BlobVersion> versions = VersionSearch.first(
                cloud,
                StoreMarker.NAME,
                version -> version.name().equals(StoreMarker.NAME) && inTime(version),
                Comparator.comparing((BlobVersion version) -> !surelyInTime(version))
                        .thenComparing(OLDEST_FIRST.reversed()));
        VersionSearch.firstGenuine(cloud, versions, MAX_SMALL_BLOB_BYTES, opensAs(StoreMarker.NAME))
                .ifPresent(found -> shown.put(StoreMarker.NAME, found.version()));
        return shown.containsKey(StoreMarker.NAME);
    }

    /// Shows the marker, the keyrings and the escrow's shares.
    PastCloud showKeys() throws CloudException {
        showMarker();
        for (String prefix : List.of(RecoveryKey.KEYRING_PREFIX, Escrow.PREFIX)) {
            VersionSearch.first(cloud, prefix, this::inTime, OLDEST_FIRST)
                    .forEach(version -> shown.putIfAbsent(version.name(), version));
        }
        return this;
    }

    /// Where the last few checkpoints stand. One from the last second is left out, since it has no time of its own.
    List<Position> lastCheckpoints() throws CloudException {
        List<Position> positions = new ArrayList<>();
        for (BlobVersion manifest : VersionSearch.first(
                cloud,
                CheckpointManifest.PREFIX,
                version -> isManifest(version) && surelyInTime(version),
                Comparator.comparing(BlobVersion::name).reversed().thenComparing(OLDEST_FIRST))) {
            Position position = JournalListing.positionOf(manifest.name());
            if (positions.size() < CHECKPOINTS_SHOWN
                    && position != null
                    && !positions.contains(position)
                    && VersionSearch.firstGenuine(
                                    cloud, List.of(manifest), MAX_SMALL_BLOB_BYTES, opensAs(manifest.name()))
                            .isPresent()) {
                positions.add(position);
            }
        }
        return positions;
    }

    /// Where [#showJournal] can begin, given every cloud's last checkpoints. Null for the journal's start.
    static @Nullable Position startFor(List<Position> checkpoints) {
        return checkpoints.stream()
                .distinct()
                .sorted(Comparator.reverseOrder())
                .skip(CHECKPOINTS_SHOWN - 1)
                .findFirst()
                .orElse(null);
    }

    /// Shows the checkpoints and segments from a position on.
    PastCloud showJournal(@Nullable Position start) throws CloudException {
        int[] names = {0};
        for (String prefix : List.of(CheckpointManifest.PREFIX, Segment.PREFIX)) {
            VersionSearch.forEach(cloud, prefix, version -> {
                Position position = JournalListing.positionOf(version.name());
                if (version.marker()
                        || position == null
                        || (start != null && start.follows(position))
                        || !(isManifest(version) ? surelyInTime(version) : inTime(version))) {
                    return;
                }
                if (!shown.containsKey(version.name()) && ++names[0] == MOST_NAMES) {
                    throw new CloudException(
                            CloudException.Kind.REFUSED, "It lists over a million blobs in the journal of that time.");
                }
                shown.merge(version.name(), version, BinaryOperator.minBy(OLDEST_FIRST));
            });
        }
        return this;
    }

    /// When the provider took a blob that is shown.
    Optional<Instant> dateOf(String name) {
        return Optional.ofNullable(shown.get(name)).map(BlobVersion::created);
    }

    void hide(String name) {
        shown.remove(name);
    }

    static boolean isManifest(BlobVersion version) {
        return version.name().endsWith(CheckpointManifest.SUFFIX);
    }

    /// If no version opens it gives the oldest, from which the reader learns why.
    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        BlobVersion oldest = shown.get(name);
        if (oldest == null) {
            throw new CloudException(CloudException.Kind.NOT_FOUND, name + " did not exist then.");
        }
        Optional<VersionSearch.Found> found =
                VersionSearch.firstGenuine(cloud, List.of(oldest), maxLength, opensAs(name));
        if (found.isEmpty()) {
            List<BlobVersion> others = VersionSearch.first(
                    cloud, name, version -> version.name().equals(name) && inTime(version), OLDEST_FIRST);
            found = VersionSearch.firstGenuine(cloud, others, maxLength, opensAs(name));
        }
        return found.isPresent() ? found.get().bytes() : cloud.versions().getWhole(name, oldest.version(), maxLength);
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) {
        return new BlobPage(
                shown.tailMap(prefix).values().stream()
                        .takeWhile(version -> version.name().startsWith(prefix))
                        .map(each -> new BlobInfo(each.name(), each.length(), each.created(), each.checksum()))
                        .toList(),
                null);
    }

    @Override
    public long bytesMoved() {
        return cloud.bytesMoved();
    }

    @Override
    public byte[] get(String name, long offset, int length) {
        throw new UnsupportedOperationException("the journal is read whole");
    }

    @Override
    public String put(String name, BlobContent content) {
        throw new UnsupportedOperationException("the past cannot be written");
    }

    @Override
    public void delete(String name) {
        throw new UnsupportedOperationException("the past cannot be written");
    }

    @Override
    public void close() {}

    private boolean inTime(BlobVersion version) {
        return version.created().isBefore(at);
    }

    private boolean surelyInTime(BlobVersion version) {
        return !version.created().plus(ROUNDING).isAfter(at);
    }

    private Predicate<byte[]> opensAs(String name) {
        return blob -> {
            try {
                if (sealer != null && name.equals(StoreMarker.NAME)) {
                    sealer.openMarker(name, blob);
                } else if (sealer != null) {
                    sealer.openJournal(name, blob);
                }
                return true;
            } catch (BrokenSealException _) {
                return false;
            }
        };
    }
}
