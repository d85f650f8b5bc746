package strew.store.history;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.Buckets;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.History;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Transaction;
import strew.store.content.Content;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.CatalogBuckets;
import strew.store.objects.KeyRows;
import strew.store.objects.ObjectRecord;
import strew.store.objects.ObjectRows;
import strew.store.objects.PendingSplit;
import strew.store.objects.RemovedRows;
import strew.store.objects.Roots;
import strew.store.objects.Versions;

/// Carries out a [RewindPlan]'s steps, many to a transaction.
///
/// Each step reads its source again as it commits, because a root that no record names may be in packs that collection
/// has found dead. A step that has been done already does nothing.
final class RewindWriter implements Consumer<RewindPlan.Step> {
    private static final int STEPS_A_TRANSACTION = 500;
    private static final int BUDGET_A_STEP = 128 << 10;
    private static final int PARTS_A_TRANSACTION = 10_000;

    private record Source(ObjectRecord record, List<ObjectRecord.Joined> parts) {}

    private final Ledger ledger;
    private final Roots roots;
    private final Versions.Factory versions;
    private final Likeness likeness;
    private final BucketRecord source;
    private final BucketRecord target;
    private final List<RewindPlan.Step> waiting = new ArrayList<>();
    private final int mostSteps;
    private long parts;

    /// A transaction holds each record several times over, so a small `memoryBudget` makes for small ones.
    RewindWriter(
            Ledger ledger,
            Roots roots,
            Versions.Factory versions,
            BucketRecord source,
            BucketRecord target,
            long memoryBudget) {
        this.mostSteps = Math.clamp(memoryBudget / BUDGET_A_STEP, 1, STEPS_A_TRANSACTION);
        this.ledger = ledger;
        this.roots = roots;
        this.versions = versions;
        this.likeness = new Likeness(roots);
        this.source = source;
        this.target = target;
    }

    @Override
    public void accept(RewindPlan.Step step) {
        // A key's steps stay together unless they are very many, since one may uncover what the next hides again.
        if (waiting.size() >= mostSteps && !waiting.getLast().key().equals(step.key())) {
            commit();
        }
        waiting.add(step);
        parts += sourceOf(step).map(item -> item.record().joinedParts()).orElse(0);
        if (waiting.size() >= 2 * STEPS_A_TRANSACTION || parts >= PARTS_A_TRANSACTION) {
            commit();
        }
    }

    /// Commits the steps so far, without waiting for the clouds.
    void commit() {
        ledger.commitLocallyIfRoom(transaction -> {
            transaction.batch().allowCompression();
            Grants grants = new Grants(
                    CatalogBuckets.text(transaction, target.settings().with(Buckets.ACCESS)));
            transaction.prefetch(
                    waiting.stream().flatMap(this::rowsOf).distinct().toList());
            Map<String, Optional<ObjectRecord>> atFirst = new HashMap<>();
            for (RewindPlan.Step step : waiting) {
                Optional<ObjectRecord> current = atFirst.computeIfAbsent(
                        step.key(), key -> Optional.ofNullable(find(transaction, target, key, null)));
                apply(transaction, grants, step, current.orElse(null));
            }
            return true;
        });
        waiting.clear();
        parts = 0;
    }

    private Stream<Key> rowsOf(RewindPlan.Step step) {
        return Stream.concat(
                Stream.of(target.objects().with(step.key())), sourceOf(step).map(KeyRows.Item::row).stream());
    }

    private static Optional<KeyRows.Item> sourceOf(RewindPlan.Step step) {
        return switch (step) {
            case RewindPlan.Reinstate reinstate -> Optional.of(reinstate.source());
            case RewindPlan.MakeCurrent current -> Optional.of(current.source());
            case RewindPlan.Remove _ -> Optional.empty();
        };
    }

    /// @param granting the key's current version before this transaction, whose rights a copy may take over
    private void apply(Transaction transaction, Grants grants, RewindPlan.Step step, @Nullable ObjectRecord granting) {
        BucketRecord bucket = roots.forWriting(transaction, target);
        Versions key = versions.of(transaction, bucket, step.key(), History.Cause.REWIND);
        switch (step) {
            case RewindPlan.Remove _ -> {
                if (ObjectRows.find(transaction, bucket, step.key(), null) != null) {
                    key.delete(Deletion.of(step.key()));
                }
            }
            case RewindPlan.Reinstate(String name, KeyRows.Item item, Description last) -> {
                Source past = read(transaction, item);
                ObjectRecord there =
                        find(transaction, bucket, name, past.record().version().id());
                boolean kept = there != null && likeness.sameVersion(source, past.record(), bucket, there);
                ObjectRecord wanted = limit(grants, past.record(), kept ? there : null, last);
                if (!kept) {
                    key.reinstate(place(transaction, roots, source, bucket, wanted), past.parts());
                } else if (wanted.hasContent() && !likeness.same(source, wanted, bucket, requireNonNull(there))) {
                    Description metadata = wanted.description();
                    key.amend(
                            wanted.version().id(),
                            false,
                            now -> now.description()
                                    .withAttributes(metadata.attributes())
                                    .withTags(metadata.tags()));
                }
            }
            case RewindPlan.MakeCurrent(String name, KeyRows.Item item, Description planned, Description last) -> {
                Source past = read(transaction, item);
                ObjectRecord present = find(transaction, bucket, name, null);
                ObjectRecord wanted = limit(grants, past.record().describedAs(planned), granting, last);
                if (present == null || !likeness.same(source, wanted, bucket, present)) {
                    key.restore(place(transaction, roots, source, bucket, wanted), past.parts());
                }
            }
        }
    }

    private static @Nullable ObjectRecord find(
            Lookup catalog, BucketRecord bucket, String key, @Nullable String version) {
        ObjectRows.Found found = ObjectRows.find(catalog, bucket, key, version);
        return found == null ? null : found.record();
    }

    private static ObjectRecord limit(
            Grants grants, ObjectRecord past, @Nullable ObjectRecord present, Description last) {
        return past.hasContent()
                ? past.describedAs(
                        grants.limit(past.description(), present == null ? null : present.description(), last))
                : past;
    }

    /// The record under the target's key. One in another pool is left for the bucket's move. One in blocks is
    /// withheld from kits until it has been rewritten.
    static ObjectRecord place(
            Transaction transaction, Roots roots, BucketRecord source, BucketRecord bucket, ObjectRecord record) {
        if (!record.hasContent()) {
            return record;
        }
        if (record.pool() != bucket.pool()) {
            bucket.inPool(bucket.pool(), true).store(transaction);
        }
        Content content = roots.content(source, record);
        if (!bucket.admits(content)) {
            PendingSplit.request(transaction, bucket);
        }
        return roots.place(bucket, record, content);
    }

    /// The planned record as it is stored now. A client may have made it an older version, or removed it.
    private Source read(Transaction transaction, KeyRows.Item planned) {
        String key = planned.key();
        if (planned.record().removal() == null) {
            ObjectRecord live =
                    find(transaction, source, key, planned.record().version().id());
            if (live != null && sameStay(live, planned.record())) {
                List<ObjectRecord.Joined> joined = ObjectRows.findParts(transaction, source, key, live);
                if (joined != null) {
                    return new Source(live, joined);
                }
            }
        }
        Key row = planned.record().removal() != null ? planned.row() : removedSince(transaction, planned);
        ObjectRecord removed = transaction.read(row, ObjectRecord.class);
        if (removed == null) {
            throw gone();
        }
        return new Source(removed, RemovedRows.parts(transaction, row, removed));
    }

    /// This very transaction may have removed it.
    private Key removedSince(Transaction transaction, KeyRows.Item planned) {
        Key all = RemovedRows.ofKey(source, planned.key());
        for (Key row = transaction.first(all, all.end()); row != null; row = transaction.first(row.next(), all.end())) {
            ObjectRecord removed = requireNonNull(transaction.read(row, ObjectRecord.class));
            if (!requireNonNull(removed.removal()).kept() && sameStay(removed, planned.record())) {
                return row;
            }
        }
        throw gone();
    }

    private static boolean sameStay(ObjectRecord record, ObjectRecord other) {
        return record.version().equals(other.version()) && record.arrivedAt() == other.arrivedAt();
    }

    private static StoreException gone() {
        return new StoreException(StoreException.Reason.BUSY, "History changed during the rewind: run it again.");
    }
}
