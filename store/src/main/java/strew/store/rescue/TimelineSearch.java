package strew.store.rescue;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNull;
import static strew.store.rescue.VersionSearch.OLDEST_FIRST;

import com.google.common.collect.Comparators;
import com.google.common.collect.MinMaxPriorityQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.Timeline;
import strew.store.Timeline.Kind;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.clouds.StoreMarker;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.RowChange;
import strew.store.journal.log.Segment;
import strew.store.keys.BrokenSealException;
import strew.store.keys.RecoveryKey;
import strew.store.keys.Sealer;
import strew.store.objects.RemovedRows;
import strew.store.pack.PackId;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Makes a [Timeline] from the locked clouds' listings and the newest segments. Writes nothing.
public final class TimelineSearch {
    private static final String EPOCHS = "epochs/";
    private static final List<String> PREFIXES = List.of(
            StoreMarker.NAME,
            RecoveryKey.KEYRING_PREFIX,
            EPOCHS,
            CheckpointManifest.PREFIX,
            Segment.PREFIX,
            PackId.PREFIX);
    private static final int MOST_SEGMENTS = 100_000;
    private static final int MOST_OF_A_KIND = 10;
    private static final int WIDTH = 16;

    /// A segment is sealed before any provider dates it, but a forged one may say anything.
    private static final Duration LONGEST_UPLOAD = Duration.ofMinutes(5);

    private record Counted(Instant time, long removed, long forgotten) {}

    private final Host host;
    private final Progress progress;
    private final Survey locked;
    private final Sealer sealer;
    private final Map<Kind, Bursts> found = emptyCounts();
    private final List<String> warnings = new ArrayList<>();

    public TimelineSearch(Host host, StoreConfig config, RecoveryKey key, Progress progress) {
        this.host = host;
        this.progress = progress;
        this.locked = new Survey(host, Rescue.lockedClouds(config));
        this.sealer = PastKeyring.find(host, locked, key, host.now()).keyring().sealer();
    }

    public Timeline run() {
        progress.step("listing the locked clouds' versions", 0, 0);
        Map<CloudConfig, Scan> scans = locked.ask(cloud -> new Scan().run(cloud.cloud()));
        scans.values()
                .forEach(scan -> found.forEach((kind, all) -> all.overlay(requireNonNull(scan.counts.get(kind)))));
        scans.entrySet().stream()
                .max(Comparator.comparingInt(each -> each.getValue().segments.size()))
                .ifPresent(fullest -> readSegments(
                        fullest.getKey(),
                        fullest.getValue().segments.stream()
                                .sorted(OLDEST_FIRST)
                                .toList()));
        if (!locked.describeProblems().isEmpty()) {
            warnings.add("Some locked clouds could not be listed." + locked.describeProblems());
        }
        List<Timeline.Event> events = new ArrayList<>();
        found.forEach((kind, bursts) -> bursts.all().stream()
                .sorted(mostTelling(kind))
                .limit(MOST_OF_A_KIND)
                .forEach(burst ->
                        events.add(new Timeline.Event(burst.first().truncatedTo(SECONDS), kind, burst.count()))));
        events.sort(Comparator.comparing(Timeline.Event::time));
        return new Timeline(events, warnings);
    }

    private static Comparator<Bursts.Burst> mostTelling(Kind kind) {
        Comparator<Bursts.Burst> oldest = Comparator.comparing(Bursts.Burst::first);
        return switch (kind) {
            case REMOVED, FORGOTTEN ->
                Comparator.comparingLong(Bursts.Burst::count)
                        .thenComparing(oldest)
                        .reversed();
            case EPOCH, KEY, MARKER -> oldest.reversed();
            case OVERWRITTEN, HIDDEN -> oldest;
        };
    }

    private void readSegments(CloudConfig cloud, List<BlobVersion> segments) {
        if (segments.size() == MOST_SEGMENTS) {
            warnings.add("Deletions before %s were not looked for."
                    .formatted(segments.getFirst().created().truncatedTo(SECONDS)));
        }
        AtomicLong done = new AtomicLong();
        Prefetcher.forEach(
                host,
                segments,
                WIDTH,
                BlobVersion::length,
                JournalListing.MOST_WEIGHT,
                segment -> read(cloud, segment),
                counted -> {
                    counted.ifPresent(each -> {
                        requireNonNull(found.get(Kind.REMOVED)).add(each.time(), each.removed());
                        requireNonNull(found.get(Kind.FORGOTTEN)).add(each.time(), each.forgotten());
                    });
                    progress.step("reading the journal", done.incrementAndGet(), segments.size());
                });
    }

    /// Empty for one that is false, or under a newer key.
    private Optional<Counted> read(CloudConfig cloud, BlobVersion version) {
        Optional<VersionSearch.Found> blob;
        try {
            blob = VersionSearch.firstGenuine(cloud.cloud(), List.of(version), JournalClouds.MAX_BLOB_BYTES, _ -> true);
        } catch (CloudException e) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, "Cloud %s: %s".formatted(cloud.name(), e.getMessage()), e);
        }
        return blob.flatMap(each -> {
            try {
                return Optional.of(count(
                        JournalClouds.decode(sealer.open(version.name(), each.bytes()), Segment.class),
                        version.created()));
            } catch (BrokenSealException | RuntimeException _) {
                return Optional.empty(); // The thief can seal any bytes.
            }
        });
    }

    private static Counted count(Segment segment, Instant dated) {
        long removed = 0;
        long forgotten = 0;
        for (RowChange change : segment.changes()) {
            Key row = new Key(change.key());
            if (Table.REMOVED.holds(row) && change.value() == null) {
                forgotten++;
            } else if (Table.REMOVED.holds(row)
                    && RemovedRows.orderOf(row) >= segment.parent().transaction()) {
                removed++; // An older row is only being moved or rekeyed.
            }
        }
        Instant own = segment.time() == null ? dated : Instant.ofEpochMilli(segment.time());
        return new Counted(
                Comparators.min(dated, Comparators.max(own, dated.minus(LONGEST_UPLOAD))), removed, forgotten);
    }

    private static Map<Kind, Bursts> emptyCounts() {
        Map<Kind, Bursts> counts = new EnumMap<>(Kind.class);
        for (Kind kind : Kind.values()) {
            boolean rare = kind == Kind.EPOCH || kind == Kind.KEY || kind == Kind.MARKER;
            counts.put(kind, new Bursts(Duration.ofSeconds(rare ? 5 : 60)));
        }
        return counts;
    }

    /// One cloud's listings. A name's versions come together, in no order.
    private static final class Scan {
        private final Map<Kind, Bursts> counts = emptyCounts();
        private final MinMaxPriorityQueue<BlobVersion> segments = MinMaxPriorityQueue.orderedBy(OLDEST_FIRST.reversed())
                .maximumSize(MOST_SEGMENTS)
                .create();
        private @Nullable BlobVersion oldest;
        private @Nullable BlobVersion firstChange;

        Scan run(Cloud cloud) throws CloudException {
            for (String prefix : PREFIXES) {
                VersionSearch.forEach(cloud, prefix, this::visit);
                endName();
            }
            return this;
        }

        private void visit(BlobVersion version) {
            if (version.marker()) {
                // The store itself hides the journal's blobs and keyrings that it is done with.
                if (version.name().equals(StoreMarker.NAME) || version.name().startsWith(PackId.PREFIX)) {
                    note(Kind.HIDDEN, version);
                }
                return;
            }
            if (oldest != null && !oldest.name().equals(version.name())) {
                endName();
            }
            if (oldest == null) {
                oldest = version;
                return;
            }
            BlobVersion later = Comparators.max(oldest, version, OLDEST_FIRST);
            oldest = Comparators.min(oldest, version, OLDEST_FIRST);
            if (version.name().equals(StoreMarker.NAME)) {
                note(Kind.MARKER, later);
            } else if (!Objects.equals(later.checksum(), oldest.checksum())) {
                firstChange = firstChange == null ? later : Comparators.min(firstChange, later, OLDEST_FIRST);
            }
        }

        private void endName() {
            if (oldest == null) {
                return;
            }
            String name = oldest.name();
            if (name.startsWith(EPOCHS)) {
                note(Kind.EPOCH, oldest); // A retirement seals it again, so a second version says nothing.
            } else if (firstChange != null) {
                note(Kind.OVERWRITTEN, firstChange);
            }
            if (name.startsWith(RecoveryKey.KEYRING_PREFIX)) {
                note(Kind.KEY, oldest);
            } else if (name.startsWith(Segment.PREFIX)) {
                segments.add(oldest);
            }
            oldest = null;
            firstChange = null;
        }

        private void note(Kind kind, BlobVersion version) {
            requireNonNull(counts.get(kind)).add(version.created(), 1);
        }
    }
}
