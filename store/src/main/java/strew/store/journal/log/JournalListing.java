package strew.store.journal.log;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;
import strew.store.clouds.TrackedCloud;
import strew.store.keys.BrokenSealException;

/// What the reachable clouds hold of the journal, from one listing of each.
public final class JournalListing {
    /// The most [#weight] to read at once: two full segments. Each is in memory several times over while it is opened.
    public static final long MOST_WEIGHT = 10 << 20;

    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(3);
    private static final String MANIFEST = Position.PATTERN + "-[0-9a-f]{16}\\.manifest";

    /// A blob that opened.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record Opened<T>(T content, byte[] sealed) {}

    /// The newest thing in the journal. It has a segment's bytes, unless it is a checkpoint.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    public record Tip(SegmentId link, byte @Nullable [] segment) {}

    private final JournalClouds clouds;
    private final Map<TrackedCloud, Map<String, Long>> lengths;
    private final Set<String> discredited = ConcurrentHashMap.newKeySet();
    private final NavigableSet<Position> segments = new TreeSet<>();
    private final NavigableSet<String> manifests = new TreeSet<>();

    public JournalListing(JournalClouds clouds, List<TrackedCloud> tracked) {
        this(clouds, clouds.ask(tracked, JournalListing::list));
    }

    /// Also finds what has landed before a cloud's [JournalStart], which can take long.
    public static JournalListing whole(JournalClouds clouds) {
        return new JournalListing(clouds, clouds.ask(clouds.all(), (cloud, backend) -> list(cloud, backend, null)));
    }

    /// A listing that waits no more than `linger` for the other clouds once `enough` have answered.
    public static JournalListing until(JournalClouds clouds, Predicate<Set<String>> enough, Duration linger) {
        return new JournalListing(clouds, clouds.askUntil(JournalListing::list, enough, linger));
    }

    private JournalListing(JournalClouds clouds, Fanout<Map<String, Long>> listings) {
        this.clouds = clouds;
        this.lengths = listings.answers();
        for (Map<String, Long> listing : lengths.values()) {
            for (String name : listing.keySet()) {
                Position position = positionOf(name);
                if (position != null && name.equals(Segment.name(position))) {
                    segments.add(position);
                } else if (name.matches(CheckpointManifest.PREFIX + MANIFEST)) {
                    manifests.add(name);
                }
            }
        }
    }

    private static Map<String, Long> list(TrackedCloud cloud, Cloud backend) throws CloudException {
        Position start = cloud.versioned() ? JournalStart.on(backend) : null;
        if (start != null) {
            Map<String, Long> lengths = list(cloud, backend, start.text());
            String manifests = CheckpointManifest.PREFIX + start.text();
            if (lengths.keySet().stream()
                    .anyMatch(name -> name.startsWith(manifests) && name.endsWith(CheckpointManifest.SUFFIX))) {
                return lengths;
            }
        }
        return list(cloud, backend, null);
    }

    private static Map<String, Long> list(TrackedCloud cloud, Cloud backend, @Nullable String after)
            throws CloudException {
        // Segments first: a checkpoint is complete before the segments that it replaces go.
        Map<String, Long> lengths = new TreeMap<>();
        for (String prefix : List.of(Segment.PREFIX, CheckpointManifest.PREFIX)) {
            Listings.after(backend, prefix, after == null ? null : prefix + after)
                    .forEach(blob -> lengths.put(blob.name(), blob.length()));
        }
        cloud.confirm();
        return lengths;
    }

    /// The position in the name of a segment or of a checkpoint's blob, or null for any other name.
    public static @Nullable Position positionOf(String name) {
        String rest = name.substring(name.indexOf('/') + 1);
        return rest.matches(Position.PATTERN + ".*") ? Position.parse(rest) : null;
    }

    /// Each listed cloud's blobs, with their lengths.
    public Map<TrackedCloud, Map<String, Long>> listings() {
        return lengths;
    }

    /// About how many bytes a blob holds. A segment is padded to that, whereas a checkpoint's part is compressed.
    public long weight(String name) {
        boolean part = name.startsWith(CheckpointManifest.PREFIX) && !name.endsWith(CheckpointManifest.SUFFIX);
        return lengths.values().stream()
                .mapToLong(listing -> listing.getOrDefault(name, 0L))
                .reduce(part ? CheckpointManifest.PART_BYTES : 0, Math::max);
    }

    /// The clouds that were listed, except those whose newest blobs could not be read.
    public Set<String> witnesses() {
        return lengths.keySet().stream()
                .map(TrackedCloud::name)
                .filter(name -> !discredited.contains(name))
                .collect(Collectors.toSet());
    }

    public NavigableSet<Position> segments() {
        return segments;
    }

    List<String> manifestsNewestFirst() {
        return List.copyOf(manifests.descendingSet());
    }

    /// The newest segment or checkpoint that opens, among the positions that `wanted` accepts.
    public @Nullable Tip tip(Predicate<Position> wanted) {
        NavigableMap<Position, List<String>> names = new TreeMap<>(Comparator.reverseOrder());
        segments.forEach(position -> names.put(position, new ArrayList<>(List.of(Segment.name(position)))));
        manifests.forEach(name -> names.computeIfAbsent(requireNonNull(positionOf(name)), _ -> new ArrayList<>())
                .add(name));
        for (var at : names.entrySet()) {
            for (String name : wanted.test(at.getKey()) ? at.getValue() : List.<String>of()) {
                Tip tip = openOrDiscredit(at.getKey(), name);
                if (tip != null) {
                    return tip;
                }
            }
        }
        return null;
    }

    private @Nullable Tip openOrDiscredit(Position position, String name) {
        StoreException outage = null;
        try {
            Tip tip = openTip(position, name);
            if (tip != null) {
                return tip;
            }
        } catch (StoreException e) {
            if (e.detail() == StoreException.Detail.INCOMPATIBLE_DATA) {
                throw e;
            }
            outage = e;
        }
        holders(name).forEach(cloud -> discredited.add(cloud.name()));
        // If the other clouds overlap every quorum, this blob was never acknowledged, and can be skipped.
        if (outage != null && !clouds.quorum().overlappedBy(witnesses())) {
            throw outage;
        }
        return null;
    }

    private @Nullable Tip openTip(Position position, String name) {
        if (name.startsWith(Segment.PREFIX)) {
            Opened<Segment> segment = read(name, Segment.class);
            return segment == null
                    ? null
                    : new Tip(segment.content().link(position, segment.sealed()), segment.sealed());
        }
        Opened<CheckpointManifest> manifest = read(name, CheckpointManifest.class);
        return manifest == null ? null : new Tip(manifest.content().link(), null);
    }

    /// Reads a blob from the first cloud whose copy opens, or gives null if no cloud has one.
    ///
    /// Fails if a cloud that listed it does not answer, since that copy may be the good one.
    public <T> @Nullable Opened<T> read(String name, Class<T> type) {
        StoreException outage = null;
        Set<String> foreign = new HashSet<>();
        Deque<TrackedCloud> holders = new ArrayDeque<>(holders(name));
        Set<TrackedCloud> passedOver = new HashSet<>();
        TrackedCloud.Call<byte[]> get = backend -> backend.getWhole(name, JournalClouds.MAX_BLOB_BYTES);
        while (!holders.isEmpty()) {
            TrackedCloud cloud = holders.removeFirst();
            try {
                // Reads wait for this after a crash, so a silent cloud goes to the back of the queue, once.
                byte[] sealed = !holders.isEmpty() && passedOver.add(cloud)
                        ? cloud.awaitUnlessSilent(get, SILENCE_LIMIT).orElse(null)
                        : cloud.await(get);
                if (sealed == null) {
                    holders.addLast(cloud);
                    continue;
                }
                T content = clouds.open(name, sealed, type);
                if (!clouds.isForged(name, sealed, cloud, lengths)) {
                    return new Opened<>(content, sealed);
                }
                clouds.noteLeftOut(name, cloud);
            } catch (BrokenSealException e) {
                if (e.retired()) {
                    clouds.noteLeftOut(name, cloud);
                }
                // Another cloud's copy may be intact, so it takes a quorum to show that a newer strew wrote this.
                if (!e.damaged() && foreign.add(cloud.name()) && clouds.quorum().test(foreign)) {
                    throw StoreException.incompatible("%s %s.", name, e.getMessage());
                }
            } catch (StoreException e) {
                if (e.detail() == StoreException.Detail.INCOMPATIBLE_DATA) {
                    throw e;
                }
                outage = Fanout.meansDamage(e.getCause()) ? outage : e;
            }
        }
        if (outage != null) {
            throw outage;
        }
        return null;
    }

    private List<TrackedCloud> holders(String name) {
        return lengths.entrySet().stream()
                .filter(listing -> listing.getValue().containsKey(name))
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparingDouble(cloud -> cloud.config().cost()))
                .toList();
    }
}
