package strew.store.engine;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
import strew.store.catalog.Catalog;
import strew.store.catalog.Transaction;
import strew.store.clouds.Member;
import strew.store.clouds.Members;
import strew.store.config.CloudConfig;
import strew.store.config.StoreConfig;
import strew.store.journal.JournalClouds;
import strew.store.journal.Quorum;
import strew.store.journal.Replay;
import strew.store.keys.RecoveryKey;
import strew.store.layout.ConfigCheck;
import strew.store.layout.KeyKeeper;
import strew.store.layout.KeyRoster;
import strew.store.layout.RecoveredLayout;
import strew.store.names.Inventory;
import strew.store.names.Usage;
import strew.store.pack.Indexer;
import strew.store.pack.PackRows;
import strew.store.runtime.Host;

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
    private final Drafting draft;
    private @Nullable Consent consent;

    public Recovery(StoreConfig config, Host host, Catalogs catalogs, boolean readOnly, Progress progress) {
        this.config = config;
        this.host = host;
        this.catalogs = catalogs;
        this.readOnly = readOnly;
        this.progress = progress;
        this.place = Opening.catalogPlace(config);
        this.draft = new Drafting(host, catalogs, place);
    }

    public Recovery asking(@Nullable Consent first) {
        consent = first;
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
        Drafting.requireIdle(host, catalogs, place, "recover into it");
        progress.step("finding the keyring", 0, 0);
        try (draft) {
            Replayed replayed = findKeysAndReplay(keyFile == null ? null : RecoveryKey.read(keyFile));
            RecoveryReport report = finish(replayed);
            List<String> warnings = new ArrayList<>(report.warnings());
            warnings.addAll(replayed.warnings());
            keepKey(replayed.key(), warnings);
            draft.install()
                    .ifPresent(earlier -> warnings.add(
                            "The catalog that was here is now " + earlier + ": delete it once all is well."));
            return report.withWarnings(warnings);
        }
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
            try (Members members =
                    new Members(host, keys.keyring().sealer(), config.clouds(), _ -> Member.ANY_GENERATION)) {
                members.probeAllPatiently();
                try {
                    return replay(keys, members, readOnly && attempt == READ_ONLY_ATTEMPTS);
                } catch (StoreException e) {
                    throw DisputedRetirement.explain(e, members, keys.keyring(), ConfigCheck.journalQuorum(config));
                }
            } catch (StoreException e) {
                // Nothing fences the writer, which may have replaced segments with a checkpoint meanwhile.
                if (!readOnly || attempt == READ_ONLY_ATTEMPTS || e.reason() != StoreException.Reason.DAMAGED) {
                    throw e;
                }
            }
        }
    }

    private Replayed replay(KeySearch.Found keys, Members members, boolean lenient) {
        Quorum quorum = readOnly ? ConfigCheck.journalQuorum(config) : quorumToFence(keys, members);
        JournalClouds journal = journal(keys, members, quorum);
        try (Catalog catalog = draft.openEmpty()) {
            return replay(keys, members, journal, catalog, lenient);
        } catch (StoreException e) {
            throw journal.leftOut().isEmpty()
                    ? e
                    : new StoreException(e.reason(), e.getMessage() + " " + String.join(" ", journal.leftOut()), e);
        }
    }

    /// The configured quorum, if it is up. If not, the journal is read once beforehand, since it may have moved to
    /// clouds of which enough are.
    private Quorum quorumToFence(KeySearch.Found keys, Members members) {
        Set<String> up = Members.namesUp(members.all());
        Quorum quorum = ConfigCheck.journalQuorum(config);
        if (quorum.test(up)) {
            return quorum;
        }
        String lacking = "";
        try (Catalog catalog = draft.openEmpty()) {
            new Replay(host, journal(keys, members, quorum), catalog, null, progress).run(false);
            quorum = requireNonNull(Quorum.stored(catalog));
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
                            .formatted(quorum.describe(), Members.describeDown(members.all()), lacking));
        }
        return quorum;
    }

    /// Every cloud is fenced and read, since only the journal knows for sure which of them hold it.
    private JournalClouds journal(KeySearch.Found keys, Members members, Quorum quorum) {
        Quorum everyCloud =
                new Quorum(List.of(new Quorum.Group(Lists.transform(config.clouds(), CloudConfig::name), 0)));
        return new JournalClouds(
                host,
                members,
                keys.keyring().sealer(),
                quorum.joinedWith(everyCloud),
                config.tuning().writeDeadline());
    }

    private Replayed replay(
            KeySearch.Found keys, Members members, JournalClouds journal, Catalog catalog, boolean lenient) {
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
        OldPlaces oldPlaces = new OldPlaces(catalog, members);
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
        derive(catalog, PackRows.all(catalog), (transaction, pack) -> {
            PackRows.count(transaction, pack, 1);
            Indexer.enqueue(transaction, pack.id());
        });
        derive(catalog, Inventory.of(catalog), Usage::count);
        KeyKeeper.save(catalog, keys.key(), keys.wrapped());
        KeyKeeper.advice(catalog, keys.key().id()).ifPresent(warnings::add);
        return new Replayed(keys.key(), layout, gaps, warnings);
    }

    /// Fills the tables that are not journalled.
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
        Engine engine = Opening.openRecovered(current, host, draft.open(), replayed.key());
        try {
            return RecoveryEnd.run(engine.plant(), replayed.layout(), replayed.gaps(), progress);
        } finally {
            engine.stop();
        }
    }

    private void keepKey(RecoveryKey key, List<String> warnings) {
        Path file = config.recoveryKeyFile();
        if (Files.exists(file) && !key.isIn(file)) {
            try {
                Path aside = Drafting.aside(host, file);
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
