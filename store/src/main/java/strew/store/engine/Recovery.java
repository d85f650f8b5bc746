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
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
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
import strew.store.layout.CloudRecord;
import strew.store.layout.ConfigCheck;
import strew.store.layout.KeyKeeper;
import strew.store.layout.KeyRoster;
import strew.store.names.Inventory;
import strew.store.names.Usage;
import strew.store.pack.Indexer;
import strew.store.pack.PackRows;
import strew.store.runtime.DurableFiles;
import strew.store.runtime.Host;

/// Rebuilds a state directory from the clouds and one key. Until its last step, whatever was there stays as it was.
public final class Recovery {
    private static final int READ_ONLY_ATTEMPTS = 3;
    private static final int BATCH = 1000;

    private final StoreConfig config;
    private final Host host;
    private final Catalogs catalogs;
    private final boolean readOnly;
    private final Progress progress;
    private final Path place;
    private final Drafting draft;

    public Recovery(StoreConfig config, Host host, Catalogs catalogs, boolean readOnly, Progress progress) {
        this.config = config;
        this.host = host;
        this.catalogs = catalogs;
        this.readOnly = readOnly;
        this.progress = progress;
        this.place = Opening.catalogPlace(config);
        this.draft = new Drafting(host, catalogs, place);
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
            List<String> warnings = new ArrayList<>();
            KeySearch.Found keys = findKeysAndReplay(keyFile == null ? null : RecoveryKey.read(keyFile), warnings);
            RecoveryReport report = finish(keys, warnings);
            draft.install()
                    .ifPresent(earlier -> warnings.add(
                            "The catalog that was here is now " + earlier + ": delete it once all is well."));
            return report;
        }
    }

    private KeySearch.Found findKeysAndReplay(@Nullable RecoveryKey given, List<String> warnings) {
        KeySearch.Found keys = KeySearch.run(host, config, given, Set.of());
        for (Set<String> ruledOut = new HashSet<>(); ; ) {
            try {
                warnings.addAll(replay(keys));
                return keys;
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

    private List<String> replay(KeySearch.Found keys) {
        for (int attempt = 1; ; attempt++) {
            try (Members members =
                            new Members(host, keys.keyring().sealer(), config.clouds(), _ -> Member.ANY_GENERATION);
                    Catalog catalog = draft.openEmpty()) {
                members.probeAllPatiently();
                return replay(keys, members, catalog, readOnly && attempt == READ_ONLY_ATTEMPTS);
            } catch (StoreException e) {
                // Nothing fences the writer, which may have replaced segments with a checkpoint meanwhile.
                if (!readOnly || attempt == READ_ONLY_ATTEMPTS || e.reason() != StoreException.Reason.DAMAGED) {
                    throw e;
                }
            }
        }
    }

    private List<String> replay(KeySearch.Found keys, Members members, Catalog catalog, boolean lenient) {
        Quorum configured = ConfigCheck.journalQuorum(config);
        if (!readOnly && !configured.test(Members.namesUp(members.all()))) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    "A recovery that can write needs %s: bring them back, or use --read-only.%s"
                            .formatted(configured.describe(), Members.describeDown(members.all())));
        }
        // Every cloud is fenced and read, since only the journal knows for sure which of them hold it.
        Quorum everyCloud =
                new Quorum(List.of(new Quorum.Group(Lists.transform(config.clouds(), CloudConfig::name), 0)));
        JournalClouds journal = new JournalClouds(
                host,
                members,
                keys.keyring().sealer(),
                configured.joinedWith(everyCloud),
                config.tuning().writeDeadline());
        Replay replay = new Replay(
                host, journal, catalog, readOnly ? null : config.tuning().lease(), progress);
        replay.run(lenient);
        if (KeyRoster.stored(catalog).hasRetired(keys.key().id())) {
            throw StoreException.refused("That recovery key has been replaced by a newer one.");
        }
        List<String> warnings = replay.finish(name -> {
            CloudRecord record = CloudRecord.find(catalog, name);
            return record != null
                    && record.generation() == requireNonNull(members.find(name)).generationSeen();
        });
        derive(catalog, PackRows.all(catalog), (transaction, pack) -> {
            PackRows.count(transaction, pack, 1);
            Indexer.enqueue(transaction, pack.id());
        });
        derive(catalog, Inventory.of(catalog), Usage::count);
        KeyKeeper.save(catalog, keys.key(), keys.wrapped());
        KeyKeeper.advice(catalog, keys.key().id()).ifPresent(warnings::add);
        return warnings;
    }

    /// Fills the tables that are not journalled.
    private static <T> void derive(Catalog catalog, Iterable<T> sources, BiConsumer<Transaction, T> step) {
        for (List<T> batch : Iterables.partition(sources, BATCH)) {
            Transaction transaction = new Transaction(catalog);
            batch.forEach(source -> step.accept(transaction, source));
            checkState(catalog.apply(transaction.batch()), "something else writes the catalog");
        }
    }

    /// Opens the rebuilt catalog as a server would. Its first segment makes every other catalog one that is behind.
    private RecoveryReport finish(KeySearch.Found keys, List<String> warnings) {
        Engine engine = Opening.openRecovered(config, host, draft.open(), keys.key());
        try {
            RecoveryReport report = engine.completeRecovery(warnings, progress);
            keepKey(keys.key(), warnings);
            return report;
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
