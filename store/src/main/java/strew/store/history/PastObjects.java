package strew.store.history;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.History;
import strew.store.Precondition;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.objects.BucketRecord;
import strew.store.objects.KeyRows;
import strew.store.objects.ObjectRecord;
import strew.store.objects.ObjectRows;
import strew.store.objects.RemovedRows;
import strew.store.objects.Roots;
import strew.store.objects.Versions;

/// Gives one bucket exactly the versions and markers that it had at a past time, under their ids. Only locked versions
/// stay besides, beneath a marker or a copy. It is for a recovery, in which nothing else changes the catalog.
final class PastObjects {
    private static final int STEPS_A_TRANSACTION = 500;
    private static final int PARTS_A_TRANSACTION = 10_000;
    private static final int MOST_HELD_BACK = 10_000;

    /// How many versions came back, went, and were kept as they are by a lock. Markers do not count.
    record Counts(long restored, long removed, long locked) {
        static final Counts NONE = new Counts(0, 0, 0);

        Counts plus(Counts other) {
            return new Counts(restored + other.restored, removed + other.removed, locked + other.locked);
        }
    }

    private static final Counts RESTORED = new Counts(1, 0, 0);
    private static final Counts REMOVED = new Counts(0, 1, 0);
    private static final Counts LOCKED = new Counts(0, 0, 1);

    private record Step(String key, Function<Change, Counts> work) {}

    private final RecoveryCommits commits;
    private final Roots roots;
    private final Versions.Factory versions;
    private final Likeness likeness;
    private final View source;
    private final BucketRecord bucket;
    private final @Nullable Moment moment;
    private final List<Step> waiting = new ArrayList<>();
    private long parts;
    private Counts counts = Counts.NONE;

    /// @param source the catalog before the recovery changed it
    /// @param bucket its present record, which must have versions if it has or had any
    /// @param moment null if the bucket did not exist then
    PastObjects(
            RecoveryCommits commits,
            Versions.Factory versions,
            View source,
            BucketRecord bucket,
            @Nullable Moment moment) {
        this.commits = commits;
        this.roots = versions.roots();
        this.versions = versions;
        this.likeness = new Likeness(roots);
        this.source = source;
        this.bucket = bucket;
        this.moment = moment;
    }

    /// Runs `onRow` for each row that it has passed.
    Counts restore(Runnable onRow) {
        PeekingIterator<KeyRows.Item> rows = Iterators.peekingIterator(KeyRows.under(source, bucket, ""));
        while (rows.hasNext()) {
            KeyPlan plan = new KeyPlan(rows.peek().key());
            while (rows.hasNext() && rows.peek().key().equals(plan.key)) {
                plan.see(rows.next());
                onRow.run();
            }
            plan.finish();
        }
        commit();
        return counts;
    }

    /// One key, as its rows pass: first those that it has, and then those of its history.
    private final class KeyPlan {
        private final String key;
        /// The versions that came later. They go last, since history may show that one was only amended.
        private final Set<String> later = new LinkedHashSet<>();

        private KeyRows.@Nullable Item top;
        private KeyRows.@Nullable Item nullVersion;
        private boolean changed;

        KeyPlan(String key) {
            this.key = key;
        }

        void see(KeyRows.Item item) {
            ObjectRecord record = item.record();
            boolean present = record.removal() == null;
            if (!belongs(record)) {
                if (present && later.add(record.version().id()) && later.size() == MOST_HELD_BACK) {
                    dropLater();
                }
                return;
            }
            if (!present) {
                later.remove(record.version().id());
                add(record.joinedParts(), change -> change.bringBack(item));
            }
            if (!record.version().named()) {
                nullVersion = item;
            } else if (top == null || sequenceOf(item) >= sequenceOf(top)) {
                top = item;
            }
        }

        /// A key has one null version at a time. If wrong clocks give it two, the journal's later one stands.
        private boolean belongs(ObjectRecord record) {
            if (moment == null) {
                return false;
            }
            return (record.version().named() || nullVersion == null)
                    ? moment.had(record) || moment.mayHaveHad(record)
                    : moment.had(record) && !moment.had(nullVersion.record());
        }

        void finish() {
            dropLater();
            KeyRows.Item newest = top == null || (nullVersion != null && sequenceOf(nullVersion) > sequenceOf(top))
                    ? nullVersion
                    : top;
            if (changed && bucket.keeping().versioned()) {
                add(newest == null ? 0 : newest.record().joinedParts(), change -> change.putOnTop(newest));
            }
        }

        private void dropLater() {
            later.forEach(id -> add(0, change -> change.drop(id)));
            later.clear();
        }

        private void add(int joinedParts, Function<Change, Counts> work) {
            changed = true;
            waiting.add(new Step(key, work));
            parts += joinedParts;
            if (waiting.size() >= STEPS_A_TRANSACTION || parts >= PARTS_A_TRANSACTION) {
                commit();
            }
        }

        private static long sequenceOf(KeyRows.Item item) {
            return item.record().version().sequence();
        }
    }

    private void commit() {
        if (waiting.isEmpty()) {
            return;
        }
        counts = counts.plus(commits.call(transaction -> {
            transaction.prefetch(waiting.stream()
                    .map(step -> bucket.objects().with(step.key()))
                    .distinct()
                    .toList());
            Counts done = Counts.NONE;
            for (Step step : waiting) {
                done = done.plus(step.work().apply(new Change(transaction, step.key())));
            }
            return done;
        }));
        waiting.clear();
        parts = 0;
    }

    /// One change to one key. One that has been made already does nothing.
    private final class Change {
        private final Transaction transaction;
        private final String key;
        private final BucketRecord target;
        private final Versions ofKey;

        Change(Transaction transaction, String key) {
            this.transaction = transaction;
            this.key = key;
            this.target = roots.forWriting(transaction, bucket);
            this.ofKey = versions.of(transaction, target, key, History.Cause.REWIND);
        }

        Counts drop(String id) {
            ObjectRecord there = find(id);
            if (there == null) {
                return Counts.NONE;
            }
            if (ofKey.isLocked(id) && !overrideLock(id)) {
                return LOCKED;
            }
            var _ = ofKey.delete(new Deletion(key, id, false, Precondition.NONE));
            return there.hasContent() ? REMOVED : Counts.NONE;
        }

        Counts bringBack(KeyRows.Item item) {
            ObjectRecord past = item.record();
            String id = past.version().id();
            ObjectRecord there = find(id);
            boolean same = there != null && likeness.sameVersion(target, past, target, there);
            if (there != null
                    && same
                    && there.description().equals(past.description())
                    && (there.version().equals(past.version())
                            || !target.keeping().versioned())) {
                return Counts.NONE;
            }
            if (ofKey.isLocked(id) && !overrideLock(id)) {
                if (same) {
                    Description was = past.description();
                    var _ = ofKey.amend(
                            id,
                            false,
                            now -> now.description()
                                    .withAttributes(was.attributes())
                                    .withTags(was.tags()));
                }
                return LOCKED;
            }
            if (target.keeping().versioned()) {
                ofKey.reinstate(placed(past), partsOf(item));
            } else {
                ofKey.restore(placed(past), partsOf(item));
            }
            return (past.hasContent() ? RESTORED : Counts.NONE)
                    .plus(there != null && !same && there.hasContent() ? REMOVED : Counts.NONE);
        }

        /// Covers the locked versions that are newer than `newest`, which is the key's newest of that time.
        Counts putOnTop(KeyRows.@Nullable Item newest) {
            ObjectRecord current = find(null);
            if (newest == null || !newest.record().hasContent()) {
                if (current != null) {
                    var _ = ofKey.delete(Deletion.of(key));
                }
            } else if (current == null || !likeness.same(target, newest.record(), target, current)) {
                ofKey.restore(placed(newest.record()), partsOf(newest));
            } else if (Table.OLDER.holds(newest.row())) {
                ofKey.restartAge();
            }
            return Counts.NONE;
        }

        /// A read-only recovery changes only its own copy of the catalog, so no lock binds it.
        private boolean overrideLock(String id) {
            if (commits.readOnly()) {
                ObjectRows.Found found = requireNonNull(ObjectRows.find(transaction, target, key, id));
                Description locked = found.record().description();
                transaction.put(
                        found.row(),
                        found.record()
                                .describedAs(new Description(
                                        locked.etag(), locked.attributes(), locked.tags(), null, null)));
            }
            return commits.readOnly();
        }

        private @Nullable ObjectRecord find(@Nullable String id) {
            ObjectRows.Found found = ObjectRows.find(transaction, target, key, id);
            return found == null ? null : found.record();
        }

        private ObjectRecord placed(ObjectRecord past) {
            return RewindWriter.place(transaction, roots, target, target, past);
        }

        private List<ObjectRecord.Joined> partsOf(KeyRows.Item item) {
            return item.record().removal() == null
                    ? ObjectRows.parts(source, bucket, key, item.record())
                    : RemovedRows.parts(source, item.row(), item.record());
        }
    }
}
