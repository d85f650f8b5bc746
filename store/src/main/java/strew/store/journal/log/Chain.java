package strew.store.journal.log;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// The blobs that rebuild the catalog up to one position: a checkpoint, if there is one, and the segments after it.
///
/// @param manifestName empty if the chain goes back to the first segment
public record Chain(String manifestName, CheckpointManifest manifest, List<Position> segments) {
    private static final CheckpointManifest NO_CHECKPOINT = new CheckpointManifest(SegmentId.START, 0);
    private static final int EXPORT_WIDTH = 8;

    /// The length of its blobs, on the cloud that lists the most of it.
    public long bytes(JournalListing journalListing) {
        Set<String> names = segments.stream().map(Segment::name).collect(Collectors.toSet());
        String stem = manifestName.replace(CheckpointManifest.SUFFIX, ".");
        return journalListing.listings().values().stream()
                .mapToLong(listing -> listing.entrySet().stream()
                        .filter(blob -> names.contains(blob.getKey())
                                || (!stem.isEmpty() && blob.getKey().startsWith(stem)))
                        .mapToLong(Map.Entry::getValue)
                        .sum())
                .max()
                .orElse(0);
    }

    /// Finds the shortest chain that the clouds' listings show whole, or null if every one has a gap.
    public static @Nullable Chain to(Position end, JournalListing journalListing) {
        Set<String> listed = new HashSet<>();
        journalListing.listings().values().forEach(listing -> listed.addAll(listing.keySet()));
        StoreException outage = null;
        for (String name : journalListing.manifestsNewestFirst()) {
            try {
                JournalListing.Opened<CheckpointManifest> opened =
                        requireNonNull(JournalListing.positionOf(name)).follows(end)
                                ? null
                                : journalListing.read(name, CheckpointManifest.class);
                Chain chain = opened == null ? null : from(name, opened.content(), end, journalListing);
                if (chain != null && listed.containsAll(chain.names())) {
                    return chain;
                }
            } catch (StoreException e) {
                outage = e; // An older checkpoint may do as well.
            }
        }
        Chain chain = from("", NO_CHECKPOINT, end, journalListing);
        if (chain == null && outage != null) {
            throw outage;
        }
        return chain;
    }

    private static @Nullable Chain from(
            String manifestName, CheckpointManifest manifest, Position end, JournalListing journalListing) {
        Position start = manifest.link().position();
        List<Position> backwards = new ArrayList<>();
        Position at = end;
        while (at.follows(start)) {
            if (!journalListing.segments().contains(at)) {
                return null;
            }
            backwards.add(at);
            if (at.sequence() > 1) {
                at = new Position(at.epoch(), at.sequence() - 1);
            } else {
                JournalListing.Opened<Segment> first = journalListing.read(Segment.name(at), Segment.class);
                if (first == null) {
                    return null;
                }
                at = first.content().parent().position();
            }
        }
        return at.equals(start) ? new Chain(manifestName, manifest, backwards.reversed()) : null;
    }

    /// Gives `sink` the name and bytes of each blob that a cloud needs to hold all up to `head`.
    public static void export(Host host, JournalClouds clouds, Position head, BiConsumer<String, byte[]> sink) {
        JournalListing journalListing = new JournalListing(clouds, clouds.all());
        Chain chain = to(head, journalListing);
        Prefetcher.forEach(
                host,
                chain == null ? List.of() : chain.names(),
                EXPORT_WIDTH,
                journalListing::weight,
                JournalListing.MOST_WEIGHT,
                name -> {
                    // What no cloud has any more is replaced at the next check, with a checkpoint.
                    Optional.ofNullable(journalListing.read(name, typeOf(name)))
                            .ifPresent(blob -> sink.accept(name, blob.sealed()));
                    return name;
                },
                _ -> {});
    }

    private static Class<?> typeOf(String name) {
        if (name.startsWith(Segment.PREFIX)) {
            return Segment.class;
        }
        return name.endsWith(CheckpointManifest.SUFFIX) ? CheckpointManifest.class : CheckpointManifest.Rows.class;
    }

    public List<String> partNames() {
        return IntStream.range(0, manifest.parts())
                .mapToObj(part -> CheckpointManifest.partName(manifestName, part))
                .toList();
    }

    /// Every blob, in an order in which they may be copied.
    List<String> names() {
        List<String> names = new ArrayList<>(partNames());
        if (!manifestName.isEmpty()) {
            names.add(manifestName);
        }
        segments.forEach(position -> names.add(Segment.name(position)));
        return names;
    }
}
