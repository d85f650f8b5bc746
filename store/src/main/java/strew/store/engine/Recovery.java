package strew.store.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import strew.keyservice.files.DurableFiles;
import strew.store.Progress;
import strew.store.RecoveryReport;
import strew.store.StoreException;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.history.Horizon;
import strew.store.history.PastStore;
import strew.store.journal.Replay;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.JournalQuorum;
import strew.store.keys.KeyRoster;
import strew.store.keys.RecoveryKey;
import strew.store.objects.Inventory;
import strew.store.objects.Usage;
import strew.store.pack.Indexer;
import strew.store.pack.PackRows;
import strew.store.rescue.Rescue;
import strew.store.runtime.Host;
import strew.store.setup.ConfigCheck;
import strew.store.setup.KeyringManager;
import strew.store.setup.RecoveredLayout;
import strew.store.usage.StoreClock;

/// Rebuilds a state directory from the clouds and one key. Until its last step, whatever was there stays as it was.
public final class Recovery {
    private static final int READ_ONLY_ATTEMPTS = 3;
    private static final int BATCH = 1000;

    /// @param gaps a sentence for each reason why writes may be missing
    private record Replayed(RecoveryKey key, RecoveredLayout layout, List<String> gaps, List<String> warnings) {}

    /// Is asked before a recovery stops whichever gateway may still run on the store, and throws to prevent that.
    public interface Consent {
        /// `lastWriter` is the process and host that last wrote to the store, if that is known.
        void require(Optional<String> lastWriter);
    }

    private final StoreConfig config;
    private final Host host;
    private final Catalogs catalogs;
    private final boolean readOnly;
    private final Progress progress;
    private final Path place;
    private final DraftCatalog draft;
    private @Nullable Consent consent;
    private @Nullable Instant at;
    private @Nullable Rescue rescue;

    public Recovery(StoreConfig config, Host host, Catalogs catalogs, boolean readOnly, Progress progress) {
        this.config = config;
        this.host = host;
        this.catalogs = catalogs;
        this.readOnly = readOnly;
        this.progress = progress;
        this.place = StoreOpener.catalogPlace(config);
        this.draft = new DraftCatalog(host, catalogs, place);
    }

    public Recovery asking(@Nullable Consent first) {
        consent = first;
        return this;
    }

    /// Asks for the store as it was at a past time, or with null as it is now.
    public Recovery at(@Nullable Instant time) {
        // With locks, the newest state may be a thief's.
        rescue =
                time == null || Rescue.lockedClouds(config).isEmpty() ? null : new Rescue(host, config, time, progress);
        at = rescue == null ? time : null;
        return this;
    }

    /// Leaves the clouds open.
    ///
    /// @param keyFile null to take the key from the escrow
    public RecoveryReport run(@Nullable Path keyFile) {
        ConfigCheck.run(config);
        if (readOnly && catalogs.exists(place)) {
            throw StoreException.refused(
                    "%s already holds a catalog: give a read-only recovery a directory of its own.",
                    config.stateDirectory());
        }
        DraftCatalog.requireIdle(host, catalogs, place, "recover into it");
        progress.step("finding the keyring", 0, 0);
        try (draft) {
            RecoveryKey given = keyFile == null ? null : RecoveryKey.read(keyFile);
            return rescue != null ? rescue(rescue, given) : recover(given);
        }
    }

    private RecoveryReport recover(@Nullable RecoveryKey given) {
        Replayed replayed;
        try {
            replayed = findKeysAndReplay(given);
        } catch (StoreException e) {
            throw RescueAdvice.explain(host, config, e);
        }
        RecoveryReport report = finish(replayed);
        return install(
                replayed, report, Rescue.lockedClouds(config).isEmpty() ? List.of() : List.of(RescueAdvice.TRUSTED));
    }

    private RecoveryReport rescue(Rescue from, @Nullable RecoveryKey given) {
        RecoveryKey key = given != null
                ? given
                : KeySearch.run(host, from.pastEscrow(), null, Set.of()).key();
        Rescue.Outcome outcome;
        try (Catalog catalog = draft.openEmpty()) {
            outcome = from.run(
                    catalog,
                    key,
                    readOnly
                            ? null
                            : () -> {
                                if (consent != null) {
                                    consent.require(Optional.empty());
                                }
                            });
            deriveLocalTables(catalog);
        }
        Replayed replayed = new Replayed(outcome.key(), outcome.layout(), outcome.gaps(), outcome.warnings());
        RecoveryReport report = finish(replayed).withRescue(outcome.summary());
        return install(replayed, report, from.fenceOthers());
    }

    private RecoveryReport install(Replayed replayed, RecoveryReport report, List<String> more) {
        List<String> warnings = new ArrayList<>(report.warnings());
        warnings.addAll(replayed.warnings());
        warnings.addAll(more);
        keepKey(replayed.key(), warnings);
        draft.install()
                .ifPresent(earlier ->
                        warnings.add("The catalog that was here is now " + earlier + ": delete it once all is well."));
        return report.withWarnings(warnings);
    }

    private Replayed findKeysAndReplay(@Nullable RecoveryKey given) {
        KeySearch.Found keys = KeySearch.run(host, config, given, Set.of());
        for (Set<String> ruledOut = new HashSet<>(); ; ) {
            try {
                return replay(keys);
            } catch (StoreException refusal) {
                if (given != null || refusal.reason() == StoreException.Reason.UNAVAILABLE) {
                    throw refusal;
                }
                // A crash can leave a retired key in escrow beside the present one. To that key, the journal may
                // look damaged.
                ruledOut.add(keys.key().id());
                try {
                    keys = KeySearch.run(host, config, null, ruledOut);
                } catch (StoreException _) {
                    throw refusal;
                }
            }
        }
    }

    private Replayed replay(KeySearch.Found keys) {
        for (int attempt = 1; ; attempt++) {
            try (CloudSet clouds =
                    new CloudSet(host, keys.keyring().sealer(), config.clouds(), _ -> TrackedCloud.ANY_GENERATION)) {
                clouds.probeAllPatiently();
                try {
                    return replay(keys, clouds, readOnly && attempt == READ_ONLY_ATTEMPTS);
                } catch (StoreException e) {
                    throw DisputedRetirement.explain(e, clouds, keys.keyring(), ConfigCheck.journalQuorum(config));
                }
            } catch (StoreException e) {
                // Nothing fences the writer, which may have replaced segments with a checkpoint meanwhile.
                if (!readOnly || attempt == READ_ONLY_ATTEMPTS || e.reason() != StoreException.Reason.DAMAGED) {
                    throw e;
                }
            }
        }
    }

    private Replayed replay(KeySearch.Found keys, CloudSet clouds, boolean lenient) {
        JournalQuorum quorum = readOnly ? ConfigCheck.journalQuorum(config) : quorumToFence(keys, clouds);
        JournalClouds journal = journal(keys, clouds, quorum);
        if (at != null && !readOnly) {
            requireHistory(keys, clouds, quorum, at);
        }
        try (Catalog catalog = draft.openEmpty()) {
            return replay(keys, clouds, journal, catalog, lenient);
        } catch (StoreException e) {
            throw journal.leftOut().isEmpty()
                    ? e
                    : new StoreException(e.reason(), e.getMessage() + " " + String.join(" ", journal.leftOut()), e);
        }
    }

    /// Reads the journal beforehand, so that a time outside history stops no gateway.
    private void requireHistory(KeySearch.Found keys, CloudSet clouds, JournalQuorum quorum, Instant time) {
        for (int attempt = 1; ; attempt++) {
            Catalog settings = new LayoutCatalog();
            try {
                new Replay(host, journal(keys, clouds, quorum), settings, null, progress).run(false);
            } catch (StoreException e) {
                // A running gateway may have replaced segments with a checkpoint meanwhile.
                if (attempt == READ_ONLY_ATTEMPTS || e.reason() != StoreException.Reason.DAMAGED) {
                    throw e;
                }
                continue;
            }
            new Horizon(new StoreClock(host, settings, clouds::clocks)).require(settings, time);
            return;
        }
    }

    /// The configured quorum, if it is up. If not, the journal is read once beforehand, since it may have moved to
    /// clouds of which enough are.
    private JournalQuorum quorumToFence(KeySearch.Found keys, CloudSet clouds) {
        Set<String> up = CloudSet.namesUp(clouds.all());
        JournalQuorum quorum = ConfigCheck.journalQuorum(config);
        if (quorum.test(up)) {
            return quorum;
        }
        String lacking = "";
        try (Catalog catalog = draft.openEmpty()) {
            new Replay(host, journal(keys, clouds, quorum), catalog, null, progress).run(false);
            quorum = requireNonNull(JournalQuorum.stored(catalog));
            lacking = new RecoveredLayout(catalog, config).advice();
        } catch (StoreException e) {
            if (e.reason() == StoreException.Reason.REFUSED) {
                throw e;
            }
        }
        if (!quorum.test(up)) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    "A recovery that can write needs %s: bring them back, or use --read-only.%s%s"
                            .formatted(quorum.describe(), CloudSet.describeDown(clouds.all()), lacking));
        }
        return quorum;
    }

    /// Every cloud is fenced and read, since only the journal knows for sure which of them hold it.
    private JournalClouds journal(KeySearch.Found keys, CloudSet clouds, JournalQuorum quorum) {
        JournalQuorum everyCloud = new JournalQuorum(
                List.of(new JournalQuorum.Group(Lists.transform(config.clouds(), CloudConfig::name), 0)));
        return new JournalClouds(
                host,
                clouds,
                keys.keyring().sealer(),
                quorum.joinedWith(everyCloud),
                config.tuning().writeDeadline());
    }

    private Replayed replay(
            KeySearch.Found keys, CloudSet clouds, JournalClouds journal, Catalog catalog, boolean lenient) {
        if (!readOnly && consent != null) {
            consent.require(Replay.lastWriter(journal));
            consent = null; // A try with another key from the escrow does not ask again.
        }
        Replay replay = new Replay(
                host, journal, catalog, readOnly ? null : config.tuning().lease(), progress);
        replay.run(lenient);
        if (KeyRoster.stored(catalog).hasRetired(keys.key().id())) {
            throw StoreException.refused("That recovery key has been replaced by a newer one.");
        }
        RecoveredLayout layout = new RecoveredLayout(catalog, config);
        FormerLocations oldPlaces = new FormerLocations(catalog, clouds);
        List<String> gaps;
        try {
            gaps = replay.finish(oldPlaces::isCurrent);
        } catch (StoreException e) {
            throw new StoreException(e.reason(), e.getMessage() + layout.advice() + oldPlaces.advice(), e);
        }
        List<String> warnings = new ArrayList<>(journal.leftOut());
        if (readOnly) {
            warnings.addAll(oldPlaces.allowReads());
        }
        deriveLocalTables(catalog);
        KeyringManager.save(catalog, keys.key(), keys.wrapped());
        KeyringManager.advice(catalog, keys.key().id()).ifPresent(warnings::add);
        return new Replayed(keys.key(), layout, gaps, warnings);
    }

    /// Fills the tables that are not journalled.
    private static void deriveLocalTables(Catalog catalog) {
        derive(catalog, PackRows.all(catalog), (transaction, pack) -> {
            PackRows.count(transaction, pack, 1);
            Indexer.enqueue(transaction, pack.id());
        });
        derive(catalog, Inventory.of(catalog), Usage::count);
    }

    private static <T> void derive(Catalog catalog, Iterable<T> sources, BiConsumer<Transaction, T> step) {
        for (List<T> batch : Iterables.partition(sources, BATCH)) {
            Transaction transaction = new Transaction(catalog);
            batch.forEach(source -> step.accept(transaction, source));
            checkState(catalog.apply(transaction.batch()), "something else writes the catalog");
        }
    }

    /// Opens the rebuilt catalog as a server would.
    private RecoveryReport finish(Replayed replayed) {
        StoreConfig current = replayed.layout().layout().applyTo(config);
        Engine engine = StoreOpener.openRecovered(current, host, draft.open(), replayed.key());
        try {
            List<String> unrenewed = rescue == null || readOnly ? List.of() : beginLineage(engine, rescue.at());
            RecoveryReport report = engine.recoveryCompletion().run(replayed.layout(), replayed.gaps(), at, progress);
            return report.withWarnings(ImmutableList.copyOf(Iterables.concat(report.warnings(), unrenewed)));
        } finally {
            engine.stop();
        }
    }

    /// Renews the locks before anything slow, since the thief may have let them run nearly out. Gives what failed.
    private List<String> beginLineage(Engine engine, Instant time) {
        var _ = engine.admin()
                .audit()
                .begin(
                        PastStore.ACTOR,
                        "store.rescue",
                        "{\"at\":\"%s\"}".formatted(time),
                        Goal.of(Goal.Kind.MAINTENANCE, ""))
                .end(Outcome.DONE);
        progress.step("renewing the locks", 0, 0);
        return engine.renewLocks();
    }

    private void keepKey(RecoveryKey key, List<String> warnings) {
        Path file = config.recoveryKeyFile();
        if (Files.exists(file) && !key.isIn(file)) {
            try {
                Path aside = DraftCatalog.aside(host, file);
                DurableFiles.move(file, aside);
                warnings.add("The other recovery key that was here is now " + aside + ".");
            } catch (IOException e) {
                throw StoreException.refused("Cannot move %s aside: %s.", file, e);
            }
        }
        if (!Files.exists(file)) {
            key.write(file);
        }
    }
}
