package strew.store.journal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.journal.log.Chain;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.Epoch;
import strew.store.journal.log.EpochMarker;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.JournalQuorum;
import strew.store.journal.log.JournalRepair;
import strew.store.journal.log.Lease;
import strew.store.journal.log.Position;
import strew.store.journal.log.RowChange;
import strew.store.journal.log.Segment;
import strew.store.journal.log.SegmentId;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Rebuilds the journalled tables from the clouds, into an empty catalog.
public final class Replay {
    private static final int WIDTH = 8;

    private record Fetched(Position position, JournalListing.@Nullable Opened<Segment> segment) {}

    private final Host host;
    private final JournalClouds clouds;
    private final Catalog catalog;
    private final Progress progress;
    private final @Nullable Lease lease;
    private final JournalListing listing;
    private final List<String> warnings = new ArrayList<>();
    private Chain chain = new Chain("", new CheckpointManifest(SegmentId.START, 0), List.of());
    private SegmentId head = SegmentId.START;
    private boolean cutShort;

    /// Fences every earlier writer first, unless `leaseLength` is null: then the result can only be read.
    public Replay(Host host, JournalClouds clouds, Catalog catalog, @Nullable Duration leaseLength, Progress progress) {
        this.host = host;
        this.clouds = clouds;
        this.catalog = catalog;
        this.progress = progress;
        if (leaseLength != null) {
            progress.step("fencing other gateways", 0, 0);
        }
        this.lease = leaseLength == null ? null : Lease.take(host, clouds, leaseLength, Epoch.NONE, _ -> {});
        this.listing = new JournalListing(clouds, clouds.all());
    }

    /// The process and host that took the highest epoch, if its marker says. Writes nothing.
    public static Optional<String> lastWriter(JournalClouds clouds) {
        NavigableMap<Epoch, EpochMarker> seen = new TreeMap<>();
        clouds.ask(clouds.all(), (_, backend) -> EpochMarker.read(clouds, backend, EpochMarker.list(backend)))
                .answers()
                .values()
                .forEach(seen::putAll);
        return Optional.ofNullable(seen.lastEntry()).map(last -> last.getValue().gateway());
    }

    /// Replays the chain of the highest epoch.
    ///
    /// @param lenient whether a gap ends the replay with a warning, where otherwise it is `DAMAGED`
    public void run(boolean lenient) {
        JournalListing.Tip tip = listing.tip(_ -> true);
        if (tip == null) {
            throw new StoreException(
                    StoreException.Reason.DAMAGED,
                    "No cloud that answers has a journal that can be read." + CloudSet.describeDown(clouds.all()));
        }
        Chain found = Chain.to(tip.link().position(), listing);
        while (found == null) {
            gap(lenient);
            Position broken = tip.link().position();
            tip = listing.tip(broken::follows);
            if (tip == null) {
                throw new StoreException(
                        StoreException.Reason.DAMAGED, "The start of the journal is on no cloud that answers.");
            }
            found = Chain.to(tip.link().position(), listing);
        }
        chain = found;
        loadCheckpoint();
        loadSegments(lenient);
    }

    /// The name of the segment or the manifest at which [#run] ended.
    public String lastBlob() {
        return head.equals(chain.manifest().link()) ? chain.manifestName() : Segment.name(head.position());
    }

    private void loadCheckpoint() {
        AtomicLong done = new AtomicLong();
        Function<String, CheckpointManifest.Rows> fetch = name -> {
            JournalListing.Opened<CheckpointManifest.Rows> part = listing.read(name, CheckpointManifest.Rows.class);
            if (part == null) {
                throw new StoreException(StoreException.Reason.DAMAGED, "No cloud has a good copy of " + name + ".");
            }
            return part.content();
        };
        Prefetcher.forEach(host, chain.partNames(), 2, fetch, part -> {
            catalog.apply(RowChange.batch(part.rows()));
            progress.step(
                    "reading the checkpoint",
                    done.incrementAndGet(),
                    chain.manifest().parts());
        });
        head = chain.manifest().link();
    }

    private void loadSegments(boolean lenient) {
        AtomicLong done = new AtomicLong();
        AtomicBoolean ended = new AtomicBoolean();
        Prefetcher.forEach(
                host,
                chain.segments(),
                WIDTH,
                at -> listing.weight(Segment.name(at)),
                JournalListing.MOST_WEIGHT,
                at -> new Fetched(at, listing.read(Segment.name(at), Segment.class)),
                fetched -> {
                    JournalListing.Opened<Segment> segment = fetched.segment();
                    if (ended.get()
                            || segment == null
                            || !segment.content().parent().equals(head)) {
                        gap(lenient);
                        ended.set(true);
                        return;
                    }
                    catalog.apply(RowChange.batch(segment.content().changes()));
                    head = segment.content().link(fetched.position(), segment.sealed());
                    progress.step(
                            "replaying the journal",
                            done.incrementAndGet(),
                            chain.segments().size());
                });
    }

    private void gap(boolean lenient) {
        if (!lenient) {
            throw new StoreException(
                    StoreException.Reason.DAMAGED,
                    "Part of the journal is on no cloud that answers. Bring more clouds back, or use --read-only to"
                            + " see the store as it was before the gap.");
        }
        if (!cutShort) {
            warnings.add("Part of the journal is on no cloud that answers: the writes after that gap are missing.");
        }
        cutShort = true;
    }

    /// Checks that the clouds that were read satisfy the quorum stored in the journal, and ends the replay.
    ///
    /// @param current whether a cloud is still at the place where it was read
    /// @return warnings
    public List<String> finish(Predicate<String> current) {
        JournalQuorum quorum = requireNonNull(JournalQuorum.stored(catalog));
        Set<String> listed = listing.listings().keySet().stream()
                .map(TrackedCloud::name)
                .filter(current)
                .collect(Collectors.toSet());
        boolean sawAll = quorum.overlappedBy(Sets.intersection(listed, listing.witnesses()));
        if (lease == null && !sawAll) {
            warnings.add(
                    "Too few of the journal's clouds could be read to be sure of it: the newest writes may be missing.");
        }
        if (lease != null) {
            // The fence went up under the configured quorum, which may be older than the one that a writer keeps to.
            if (!sawAll || !quorum.test(Sets.intersection(listed, lease.fenced()))) {
                throw tooFew(quorum);
            }
            copyToQuorum(quorum);
            lease.ensure();
            if (lease.upgrades()) {
                Upgrade.announce();
            }
        }
        long debt = (long) chain.segments().size() * Shipper.SEGMENT_COST;
        Epoch floor = lease == null ? Epoch.NONE : lease.epoch();
        catalog.apply(JournalState.startingAt(head, floor, debt, chain.bytes(listing), lease == null)
                .save(new Batch().add(Outbox.LAST, head.transaction())));
        return warnings;
    }

    /// The tail may be on one cloud alone, and the next segment will depend on it.
    private void copyToQuorum(JournalQuorum quorum) {
        progress.step("copying the journal's tail", 0, 0);
        JournalListing holders = new JournalListing(
                clouds,
                clouds.all().stream()
                        .filter(cloud -> quorum.includes(cloud.name()))
                        .toList());
        for (JournalRepair.Outcome outcome : new JournalRepair(host, clouds, holders).run(chain, false, true)) {
            if (!quorum.test(outcome.holders())) {
                throw tooFew(quorum);
            }
        }
    }

    private StoreException tooFew(JournalQuorum quorum) {
        return new StoreException(
                StoreException.Reason.UNAVAILABLE,
                "A recovery that can write needs %s: bring them back, check that the configuration is the latest, or use --read-only.%s"
                        .formatted(quorum.describe(), CloudSet.describeDown(clouds.all())));
    }
}
