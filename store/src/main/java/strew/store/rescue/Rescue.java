package strew.store.rescue;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.cloud.Cloud;
import strew.store.Progress;
import strew.store.RecoveryReport;
import strew.store.StoreException;
import strew.store.access.RetiredKits;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.LineageFence;
import strew.store.clouds.TrackedCloud;
import strew.store.config.CloudConfig;
import strew.store.config.Lineage;
import strew.store.config.SafetyTimings;
import strew.store.config.StoreConfig;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.Host;
import strew.store.setup.KeyringManager;
import strew.store.setup.RecoveredLayout;

/// A recovery to a past time that trusts nothing but what the providers have locked and dated.
///
/// 1. It replays the journal of that time from the locked clouds, and finds the packs' versions.
/// 2. It writes new keys and a checkpoint under a new lineage. The recovery then goes on as any other.
/// 3. Last, it fences every other lineage. So until then it has changed nothing, and after that it can run again.
public final class Rescue {
    /// What the rest of the recovery needs.
    ///
    /// @param key the key that opens the store from now on
    /// @param gaps a sentence for each reason why writes may be missing
    public record Outcome(
            RecoveryKey key,
            RecoveredLayout layout,
            RecoveryReport.Rescued summary,
            List<String> gaps,
            List<String> warnings) {}

    private final Host host;
    private final StoreConfig config;
    private final Instant at;
    private final Progress progress;
    private final Lineage lineage;
    private @Nullable Survey joined;

    public Rescue(Host host, StoreConfig config, Instant at, Progress progress) {
        this.host = host;
        this.config = config;
        this.at = at;
        this.progress = progress;
        this.lineage = Lineage.create(host.random());
    }

    /// The clouds that a rescue reads. With none, a recovery to a past time trusts the newest state.
    public static List<CloudConfig> lockedClouds(StoreConfig config) {
        return config.clouds().stream().filter(cloud -> cloud.lock() != null).toList();
    }

    public Instant at() {
        return at;
    }

    /// The configuration with the locked clouds alone, showing their keys and markers as they were at the time.
    public StoreConfig pastEscrow() {
        return config.withClouds(List.copyOf(new Survey(host, lockedClouds(config))
                .ask(cloud -> cloud.withCloud(new PastCloud(cloud.cloud(), null, at).showKeys()))
                .values()));
    }

    /// Fills an empty catalog's journalled tables.
    ///
    /// @param consent is run before anything is written to a cloud, or null to write nothing
    public Outcome run(Catalog catalog, RecoveryKey key, @Nullable Runnable consent) {
        if (at.isAfter(host.now().plus(PastCloud.ROUNDING))) {
            throw StoreException.refused("%s is in the future: give a time from before the theft.", at);
        }
        Survey locked = new Survey(host, lockedClouds(config));
        PastKeyring keys = PastKeyring.find(host, locked, key, at);
        PastJournal.Replayed past =
                new PastJournal(host, config, locked, keys.keyring().sealer(), at, progress).replayInto(catalog);
        List<String> warnings = new ArrayList<>();
        if (lockedClouds(config).stream()
                .allMatch(cloud -> at.plus(requireNonNull(cloud.lock())).isBefore(host.now()))) {
            warnings.add(
                    "That time is further back than the locks are long, so its last writes may have been deleted.");
        }
        RecoveredLayout layout = new RecoveredLayout(catalog, config);
        if (consent == null) {
            KeyringManager.save(catalog, key, keys.wrapped());
            ignoreMarkers(catalog);
            return new Outcome(
                    key, layout, new RecoveryReport.Rescued(past.lastWrite(), List.of()), past.gaps(), warnings);
        }
        var next = new NewLineage(host, layout.layout().applyTo(config), catalog, keys.keyring(), past.witnesses());
        consent.run();
        RecoveryKey newKey = next.begin(lineage, at, progress);
        joined = next.clouds();
        return new Outcome(
                newKey,
                new RecoveredLayout(catalog, config.in(lineage)),
                new RecoveryReport.Rescued(past.lastWrite(), RetiredKits.toIssueAgain(catalog)),
                past.gaps(),
                warnings);
    }

    /// Stops whatever runs on another lineage, once the new one is whole. Gives warnings.
    public List<String> fenceOthers() {
        if (joined == null) {
            return List.of();
        }
        progress.step("fencing other gateways", 0, 0);
        List<String> warnings = new ArrayList<>();
        joined.ask(cloud -> fenceOthers(cloud.cloud())).values().stream()
                .flatMap(List::stream)
                .filter(other -> !other.isFirst() && !other.equals(config.lineage()))
                .map(Lineage::id)
                .distinct()
                .sorted()
                .limit(3)
                .forEach(
                        id -> warnings.add(("An earlier rescue began lineage %s, which is now stopped. What was written"
                                        + " to it is not in this store: its own export can rescue that until its locks end.")
                                .formatted(id)));
        if (!joined.describeProblems().isEmpty()) {
            warnings.add("Some clouds still show the old lineage, or have not joined the new one. Run `strew cloud"
                    + " replace` on each that is down, once it is back." + joined.describeProblems());
        }
        host.sleep(SafetyTimings.takeoverWait(config.tuning().lease()));
        return warnings;
    }

    /// Gives those that were not fenced yet.
    private List<Lineage> fenceOthers(Cloud cloud) throws IOException {
        List<Lineage> fenced = new ArrayList<>();
        // Its own comes first, since the listing is the thief's to spoil.
        LineageFence.raise(cloud, config.lineage());
        for (Lineage other : LineageFence.lineagesOn(cloud)) {
            if (!other.equals(lineage) && !LineageFence.stands(other.on(cloud))) {
                LineageFence.raise(cloud, other);
                fenced.add(other);
            }
        }
        return fenced;
    }

    private static void ignoreMarkers(Catalog catalog) {
        Transaction.run(catalog, transaction -> {
            CloudRecord.all(catalog)
                    .forEach(cloud -> transaction.put(
                            CloudRecord.key(cloud.name()),
                            new CloudRecord(cloud.name(), TrackedCloud.ANY_MARKER, false)));
            return true;
        });
    }
}
