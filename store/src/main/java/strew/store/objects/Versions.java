package strew.store.objects;

import static com.google.common.base.Preconditions.checkState;

import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.Actor;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.History;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.Retention;
import strew.store.StoreException;
import strew.store.VersioningSettings;
import strew.store.catalog.Key;
import strew.store.catalog.Transaction;
import strew.store.pack.UnneededLosses;
import strew.store.runtime.Host;
import strew.store.usage.Ages;

/// Changes one key's versions, inside a transaction. Nothing else removes a version, so object locks are enforced here,
/// and whatever goes enters history.
public final class Versions {
    /// Makes a [Versions] for each key that a transaction changes.
    public record Factory(Host host, Ages ages, Roots roots) {
        /// The bucket's record must have been read in this transaction.
        Versions of(Transaction transaction, BucketRecord bucket, String key) {
            return new Versions(this, transaction, bucket, key, null);
        }

        /// As above, for a job: history gives `cause` for all that goes.
        public Versions of(Transaction transaction, BucketRecord bucket, String key, History.Cause cause) {
            return new Versions(this, transaction, bucket, key, cause);
        }
    }

    private final Host host;
    private final Ages ages;
    private final Roots roots;
    private final Transaction transaction;
    private final BucketRecord bucket;
    private final String key;
    private final Key currentRow;
    private final History.@Nullable Cause job;
    private @Nullable Long time;

    private Versions(
            Factory parts, Transaction transaction, BucketRecord bucket, String key, History.@Nullable Cause job) {
        this.host = parts.host();
        this.ages = parts.ages();
        this.roots = parts.roots();
        this.job = job;
        this.transaction = transaction;
        this.bucket = bucket;
        this.key = key;
        this.currentRow = bucket.objects().with(key);
    }

    /// Makes a record the current version, if the precondition allows.
    ObjectInfo put(ObjectRecord written, List<ObjectRecord.Joined> parts, Precondition precondition) {
        precondition.check(show(find(null)));
        ObjectRecord record = makeCurrent(written, parts);
        Usage.countWrite(transaction, bucket, record);
        Usage.requireRoom(transaction, bucket);
        return record.info(key, parts);
    }

    /// Makes a copy of a past record the current version. No quota holds it back.
    public void restore(ObjectRecord past, List<ObjectRecord.Joined> parts) {
        UnneededLosses.forget(transaction);
        Description description = ObjectLocks.forRestored(bucket, past.description());
        Retention retention = description.retention();
        boolean lapsed = retention != null && !retention.binds(reached(past), false);
        ObjectRecord copy = past.describedAs(lapsed ? description.withRetention(null) : description);
        Usage.countRestored(transaction, bucket, makeCurrent(copy.restoredAt(time()), parts));
    }

    /// Puts a past version or marker back among the others, under its id. A null version takes the place of the
    /// present one, unless that is locked. The bucket must have versions.
    public void reinstate(ObjectRecord past, List<ObjectRecord.Joined> parts) {
        ObjectRows.Found taken = find(past.version().id());
        if (taken != null) {
            if (lockOn(taken, false) != null) {
                return;
            }
            remove(taken, History.Cause.OVERWRITE);
        }
        UnneededLosses.forget(transaction);
        insert(past.describedAs(ObjectLocks.forRestored(bucket, past.description())), past.version(), parts, false);
    }

    /// Adds a version or a marker from another store, with its own time. If the bucket has versions, it goes to
    /// `place`, which must be free. Lifecycle rules count its days from now, and so does a default retention.
    void adopt(ObjectRecord written, List<ObjectRecord.Joined> parts, Version place) {
        Description own = written.description();
        Instant now = ages.clock().now();
        boolean lapsed = own.retention() != null && !own.retention().binds(now, false);
        Description asked = lapsed && bucket.keeping().defaultRetention() != null ? own.withRetention(null) : own;
        ObjectRecord record = place.marker() ? written : written.describedAs(ObjectLocks.forNew(bucket, asked, now));
        if (bucket.keeping().versioned()) {
            insert(record, place, parts, true);
        } else {
            Usage.countRestored(transaction, bucket, makeCurrent(record.restoredAt(time()), parts));
        }
        Usage.requireRoom(transaction, bucket);
    }

    /// The key's newest version or marker.
    @Nullable
    ObjectRecord newest() {
        ObjectRows.Found found = find(null);
        if (found == null && summary().rows() > 0) {
            Key row = newestRow(summary().ceiling());
            found = row == null ? null : ObjectRows.at(transaction, row);
        }
        return found == null ? null : found.record();
    }

    /// @param overwrites whether history lists the current version, if that ceases to be so
    private void insert(ObjectRecord added, Version place, List<ObjectRecord.Joined> parts, boolean overwrites) {
        ObjectRows.Found current = find(null);
        if (current != null && current.record().version().sequence() < place.sequence()) {
            if (overwrites) {
                keepInHistory(current.record(), place.marker() ? History.Cause.DELETE : History.Cause.OVERWRITE, true);
            }
            demote(current.record());
        }
        ObjectRecord record = added.restoredAt(time()).at(place, time());
        remember(record);
        OwnedVersion.enqueue(transaction, bucket, key, record);
        storeParts(record, parts);
        if (record.hasContent()) {
            Usage.countRestored(transaction, bucket, record);
        }
        promote();
    }

    /// Has lifecycle rules count the current version's days from now.
    public void restartAge() {
        transaction.put(
                currentRow,
                ObjectRows.require(transaction, bucket, key, null).record().restoredAt(time()));
    }

    /// Whether the key has this version, and a lock keeps it.
    public boolean isLocked(String version) {
        ObjectRows.Found found = find(version);
        return found != null && lockOn(found, false) != null;
    }

    private ObjectRecord makeCurrent(ObjectRecord written, List<ObjectRecord.Joined> parts) {
        Description description =
                ObjectLocks.forNew(bucket, written.description(), ages.clock().now());
        boolean replaces = transaction.get(currentRow) != null;
        ObjectRecord record = written.describedAs(description).at(makeWay(false), time());
        WatchIndex.add(transaction, bucket, key, record, replaces);
        OwnedVersion.enqueue(transaction, bucket, key, record);
        transaction.put(currentRow, record);
        storeParts(record, parts);
        return record;
    }

    private void storeParts(ObjectRecord record, List<ObjectRecord.Joined> parts) {
        if (!parts.isEmpty()) {
            transaction.put(ObjectRows.joined(bucket, key, record), new ObjectRows.Parts(parts));
        }
    }

    public ObjectInfo amend(
            @Nullable String version, boolean bypassGovernance, Function<ObjectInfo, Description> change) {
        ObjectRows.Found found = ObjectRows.require(transaction, bucket, key, version);
        ObjectRecord was = found.record();
        Description description = change.apply(was.info(key, List.of()));
        ObjectLocks.checkChange(bucket, was.description(), description, reached(was), bypassGovernance);
        ObjectRecord amended = underPresentKey(was.describedAs(description));
        if (!description.equals(was.description())) {
            keepInHistory(was, History.Cause.AMEND, false);
            amended = amended.at(was.version(), time());
            AclIndex.count(transaction, bucket, amended, 1);
            AclIndex.count(transaction, bucket, was, -1);
        }
        transaction.put(found.row(), amended);
        Usage.countChange(transaction, bucket);
        return amended.info(key, List.of());
    }

    /// A refusal leaves the transaction as it was.
    public Deletion.Outcome delete(Deletion deletion) {
        ObjectRows.Found found = find(deletion.version());
        boolean forGood = deletion.version() != null || !bucket.keeping().versioned();
        try {
            deletion.precondition().check(show(found));
        } catch (StoreException e) {
            throw e; // The precondition could not be judged.
        } catch (RuntimeException e) {
            return new Deletion.Refused(e);
        }
        if (!forGood) {
            Version marker = makeWay(true);
            remember(ObjectRecord.marker(time(), marker).at(marker, time()));
            return new Deletion.Done(marker.id(), true);
        }
        if (found == null) {
            return new Deletion.Done(deletion.version(), false);
        }
        StoreException locked = lockOn(found, deletion.bypassGovernance());
        if (locked != null) {
            return new Deletion.Refused(locked);
        }
        remove(found, History.Cause.DELETE);
        promote();
        return new Deletion.Done(deletion.version(), found.record().version().marker());
    }

    /// Clears the current version's row for a newer version or marker, and gives that its place.
    private Version makeWay(boolean marker) {
        ObjectRows.Found current = find(null);
        long floor = Math.max(
                summary().clock(),
                current == null ? 0 : current.record().version().sequence());
        boolean named = bucket.keeping().versioning() == VersioningSettings.Versioning.ENABLED;
        History.Cause cause = marker ? History.Cause.DELETE : History.Cause.OVERWRITE;
        ObjectRows.Found replaced = named ? null : find(ObjectInfo.NULL_VERSION);
        if (replaced != null) {
            checkState(lockOn(replaced, false) == null, "a locked version in a bucket without versioning");
            remove(replaced, cause);
        }
        if (current != null && transaction.get(currentRow) != null) {
            keepInHistory(current.record(), cause, true);
            demote(current.record());
        }
        return new Version(Version.after(floor, host), named, marker);
    }

    private void demote(ObjectRecord current) {
        transaction.delete(currentRow);
        WatchIndex.remove(transaction, bucket, key, current);
        remember(rewrapped(current));
    }

    private void remove(ObjectRows.Found found, History.Cause cause) {
        ObjectRecord record = found.record();
        keepInHistory(record, cause, false);
        if (found.row().equals(currentRow)) {
            WatchIndex.remove(transaction, bucket, key, record);
            transaction.delete(currentRow);
        } else {
            forget(found);
        }
        if (!record.version().marker()) {
            Usage.countObject(transaction, bucket, record, -1);
        }
        if (record.joinedParts() > 0) {
            transaction.delete(ObjectRows.joined(bucket, key, record));
        }
    }

    /// A rekey walks history last, so it cannot miss a record that moves there.
    private void keepInHistory(ObjectRecord record, History.Cause cause, boolean kept) {
        ObjectRecord removed =
                record.removed(new ObjectRecord.Removal(time(), Actor.current(), job == null ? cause : job, kept));
        byte[] parts = removed.joinedParts() == 0 ? null : transaction.get(ObjectRows.joined(bucket, key, record));
        RemovedRows.add(transaction, bucket, key, removed, parts);
        RemovalTally.count(transaction, bucket, removed);
    }

    /// One time for all that happens to the key, so that a version arrives just as the last one goes. It is read after
    /// the key's rows, so it is no earlier than the changes that they show.
    private long time() {
        if (time == null) {
            var _ = find(null);
            var _ = summary();
            time = ages.clock().now().toEpochMilli();
        }
        return time;
    }

    /// If the key is left without a current version, its newest older one takes over, unless that is a marker.
    private void promote() {
        if (transaction.get(currentRow) != null || summary().rows() == 0) {
            return;
        }
        Key row = newestRow(summary().ceiling());
        ObjectRows.Found newest = row == null ? null : ObjectRows.at(transaction, row);
        if (newest != null && !newest.record().version().marker()) {
            forget(newest);
            WatchIndex.add(transaction, bucket, key, newest.record(), false);
            transaction.put(currentRow, underPresentKey(newest.record()));
        }
    }

    /// The newest older row of a key that has some. There is none only if another transaction has come between, and
    /// then this one will not apply.
    private @Nullable Key newestRow(long ceiling) {
        Key top = ObjectRows.older(bucket, key, ceiling);
        return transaction.get(top) != null ? top : transaction.first(top.next(), ObjectRows.olderEnd(bucket, key));
    }

    private void remember(ObjectRecord record) {
        transaction.put(ObjectRows.older(bucket, key, record.version().sequence()), record);
        count(record, 1);
    }

    private void forget(ObjectRows.Found found) {
        transaction.delete(found.row());
        count(found.record(), -1);
    }

    private void count(ObjectRecord record, int sign) {
        OlderCounts.count(transaction.batch(), bucket, record, sign);
        Version version = record.version();
        ObjectRows.Summary was = summary();
        long clock = Version.after(Math.max(was.clock(), version.sequence()), host);
        long nullSequence = version.named() ? was.nullSequence() : sign > 0 ? version.sequence() : 0;
        if (was.rows() + sign == 0) {
            transaction.delete(bucket.olderSummary(key));
        } else {
            long ceiling = Math.max(was.ceiling(), version.sequence());
            Key newest = newestRow(ceiling);
            transaction.put(
                    bucket.olderSummary(key),
                    new ObjectRows.Summary(
                            clock,
                            was.rows() + sign,
                            nullSequence,
                            newest == null ? ceiling : ObjectRows.sequenceIn(newest)));
        }
        Usage.countChange(transaction, bucket);
    }

    /// A rekey that is walking the rows would miss a record that moves from one to another.
    private ObjectRecord rewrapped(ObjectRecord record) {
        return record.keyVersion() >= bucket.keys().rewrapBelow() ? record : underPresentKey(record);
    }

    /// A record is published under the key that wraps its root, and a revoked kit still opens the earlier keys. So one
    /// that is changed, or becomes current again, must be wrapped under the present key.
    private ObjectRecord underPresentKey(ObjectRecord record) {
        if (record.keyVersion() >= bucket.keys().nextVersion()) {
            return record;
        }
        BucketRecord writable = roots.forWriting(transaction, bucket);
        return roots.place(writable, record, roots.content(writable, record));
    }

    private @Nullable StoreException lockOn(ObjectRows.Found found, boolean bypassGovernance) {
        Description description = found.record().description();
        return description.retention() == null && !description.held()
                ? null
                : ObjectLocks.onDeleting(description, reached(found.record()), bypassGovernance);
    }

    /// The time that a version's lock is judged by.
    private Instant reached(ObjectRecord record) {
        return ages.clock().reachedSince(Instant.ofEpochMilli(record.modified()));
    }

    private ObjectRows.@Nullable Found find(@Nullable String version) {
        return ObjectRows.find(transaction, bucket, key, version);
    }

    private ObjectRows.Summary summary() {
        return ObjectRows.summary(transaction, bucket, key);
    }

    private @Nullable ObjectInfo show(ObjectRows.@Nullable Found found) {
        return found == null || found.record().version().marker()
                ? null
                : found.record().info(key, List.of());
    }
}
