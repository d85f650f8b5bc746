package strew.store.rescue;

import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.cloud.BlobVersion;
import strew.cloud.CloudException;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.Replay;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalListing;
import strew.store.journal.log.JournalQuorum;
import strew.store.journal.log.Position;
import strew.store.journal.log.Segment;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;
import strew.store.setup.ConfigCheck;

/// Replays the journal as the locked clouds held it at a time. Nothing that they dated later has any say.
final class PastJournal {
    /// A provider's time is cut to a second, and has made a trip.
    private static final Duration LAG_TOLERANCE = Duration.ofSeconds(3);

    /// @param witnesses the locked clouds that had the store's marker then
    /// @param lastWrite the providers' date of the newest thing that was replayed
    /// @param gaps a sentence for each reason why writes may be missing
    record Replayed(Set<String> witnesses, Instant lastWrite, List<String> gaps) {}

    private final Host host;
    private final StoreConfig config;
    private final Survey locked;
    private final Sealer sealer;
    private final Instant at;
    private final Progress progress;
    private final Map<CloudConfig, PastCloud> views = new LinkedHashMap<>();

    PastJournal(Host host, StoreConfig config, Survey locked, Sealer sealer, Instant at, Progress progress) {
        this.host = host;
        this.config = config;
        this.locked = locked;
        this.sealer = sealer;
        this.at = at;
        this.progress = progress;
    }

    /// Leaves the catalog as a read-only recovery does.
    Replayed replayInto(Catalog catalog) {
        progress.step("listing the locked clouds' versions", 0, 0);
        findViews();
        List<CloudConfig> past = views.entrySet().stream()
                .map(view -> view.getKey().withCloud(view.getValue()).withLock(null))
                .toList();
        try (CloudSet clouds = new CloudSet(host, sealer, past, _ -> TrackedCloud.ANY_GENERATION)) {
            clouds.probeAllPatiently();
            return replay(clouds, catalog);
        } catch (StoreException e) {
            throw explain(e);
        }
    }

    private void findViews() {
        Duration usual = medianLag();
        for (CloudConfig cloud : locked.answering()) {
            // A provider whose clock is behind the others' would date the thief's first writes before the time.
            Duration behind = lag(cloud).minus(usual);
            views.put(
                    cloud,
                    new PastCloud(cloud.cloud(), sealer, behind.compareTo(LAG_TOLERANCE) > 0 ? at.minus(behind) : at));
        }
        Map<CloudConfig, Boolean> marked = locked.ask(cloud -> view(cloud).showMarker());
        Position start = PastCloud.startFor(locked.ask(cloud -> view(cloud).lastCheckpoints()).values().stream()
                .flatMap(List::stream)
                .toList());
        views.keySet()
                .retainAll(locked.ask(cloud -> view(cloud).showJournal(start)).keySet());
        views.keySet().removeIf(cloud -> !marked.getOrDefault(cloud, false));
    }

    /// This machine's clock has a vote too.
    private Duration medianLag() {
        List<Duration> lags = Stream.concat(
                        Stream.of(Duration.ZERO), locked.answering().stream().map(this::lag))
                .sorted()
                .toList();
        return lags.get(lags.size() / 2);
    }

    /// How far a provider's clock is behind this machine's.
    private Duration lag(CloudConfig cloud) {
        return cloud.cloud()
                .providerTime()
                .map(seen -> Duration.between(seen.date().plus(host.since(seen.seenNanos())), host.now()))
                .orElse(Duration.ZERO);
    }

    private PastCloud view(CloudConfig cloud) {
        return requireNonNull(views.get(cloud));
    }

    private Replayed replay(CloudSet clouds, Catalog catalog) {
        JournalQuorum configured = ConfigCheck.journalQuorum(config);
        var everyCloud = new JournalQuorum(
                List.of(new JournalQuorum.Group(Lists.transform(config.clouds(), CloudConfig::name), 0)));
        var journal = new JournalClouds(
                host,
                clouds,
                sealer,
                configured.joinedWith(everyCloud),
                config.tuning().writeDeadline());
        hideLaterSegments(journal);
        Replay replay = new Replay(host, journal, catalog, null, progress);
        // Where too few clouds are locked, a gap is no sign that the time is out of reach.
        replay.run(!configured.overlappedBy(CloudSet.namesUp(clouds.all())));
        Set<String> witnesses = clouds.up().stream()
                .filter(cloud -> {
                    CloudRecord record = CloudRecord.find(catalog, cloud.name());
                    return record != null && record.generation() == cloud.generationSeen();
                })
                .map(TrackedCloud::name)
                .collect(Collectors.toSet());
        List<String> gaps = new ArrayList<>(replay.finish(witnesses::contains));
        if (!gaps.isEmpty()) {
            gaps.add("A write needed %s, and a rescue can trust only the locked clouds that answer: %s.%s"
                    .formatted(
                            requireNonNull(JournalQuorum.stored(catalog)).describe(),
                            witnesses.stream().sorted().collect(Collectors.joining(", ")),
                            locked.describeProblems()));
        }
        return new Replayed(witnesses, datesOf(replay.lastBlob()).getFirst(), gaps);
    }

    /// A provider may round a date down, so a segment's own time must be in time too.
    private void hideLaterSegments(JournalClouds journal) {
        JournalListing listing = new JournalListing(journal, journal.all());
        for (Position position : listing.segments().descendingSet()) {
            String name = Segment.name(position);
            // If most providers are sure, a later time in the segment came from a wrong clock.
            long sure = datesOf(name).stream()
                    .filter(date -> !date.plus(PastCloud.ROUNDING).isAfter(at))
                    .count();
            if (2 * sure > views.size()) {
                return;
            }
            JournalListing.Opened<Segment> segment = listing.read(name, Segment.class);
            if (segment != null) {
                Long time = segment.content().time();
                if (time == null || time < at.toEpochMilli()) {
                    return;
                }
                views.values().forEach(view -> view.hide(name));
            }
        }
    }

    /// The earliest first.
    private List<Instant> datesOf(String name) {
        return views.values().stream()
                .flatMap(view -> view.dateOf(name).stream())
                .sorted()
                .toList();
    }

    private StoreException explain(StoreException failure) {
        if (failure.detail() == StoreException.Detail.INCOMPATIBLE_DATA) {
            return StoreException.refused(
                    "The journal of that time cannot be read: %s If a thief replaced the key, give an earlier time,"
                            + " and if you did, a newer export.",
                    failure.getMessage());
        }
        if (failure.reason() != StoreException.Reason.DAMAGED) {
            return failure;
        }
        String possible = nextStart()
                .map("The next time that they can give is %s."::formatted)
                .orElse("They have no later checkpoint either: give an earlier time.");
        return new StoreException(
                StoreException.Reason.DAMAGED,
                ("The locked clouds do not hold the whole journal of %s: its locks have ended, or had not begun. %s%s"
                                + " If the gateway was not stolen, its own history may reach further: take `lock` out"
                                + " of a copy of the export, and recover from that.%s")
                        .formatted(
                                at,
                                possible,
                                config.lineage().isFirst()
                                        ? ""
                                        : " For a time before the last rescue, use an export from before it.",
                                locked.describeProblems()),
                failure);
    }

    /// The first time after this one at which a replay has somewhere to begin.
    private Optional<Instant> nextStart() {
        return locked.ask(this::startsOn).values().stream()
                .flatMap(List::stream)
                .map(version -> version.created().truncatedTo(SECONDS).plus(PastCloud.ROUNDING.multipliedBy(2)))
                .min(Comparator.naturalOrder());
    }

    private List<BlobVersion> startsOn(CloudConfig cloud) throws CloudException {
        List<BlobVersion> starts = new ArrayList<>();
        for (String prefix : List.of(CheckpointManifest.PREFIX, Segment.PREFIX + "00000001-")) {
            starts.addAll(VersionSearch.first(
                    cloud.cloud(),
                    prefix,
                    version -> (PastCloud.isManifest(version) || version.name().endsWith("-000000000001"))
                            && version.created().plus(PastCloud.ROUNDING).isAfter(at),
                    VersionSearch.OLDEST_FIRST));
        }
        return starts;
    }
}
