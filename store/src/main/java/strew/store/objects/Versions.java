package strew.store.objects;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.StoreException;
import strew.store.VersioningSettings;
import strew.store.catalog.Key;
import strew.store.catalog.Transaction;
import strew.store.runtime.Host;
import strew.store.usage.Ages;

/// Changes one key's versions, inside a transaction. Nothing else removes a version, so object locks are enforced here.
public final class Versions {
    /// Makes a [Versions] for each key that a transaction changes.
    public record Factory(Host host, Ages ages, Roots roots) {
        /// The bucket's record must have been read in this transaction.
        Versions of(Transaction transaction, BucketRecord bucket, String key) {
            return new Versions(host, ages, roots, transaction, bucket, key);
        }
    }

    private final Host host;
    private final Ages ages;
    private final Roots roots;
    private final Transaction transaction;
    private final BucketRecord bucket;
    private final String key;
    private final Key currentRow;

    private Versions(Host host, Ages ages, Roots roots, Transaction transaction, BucketRecord bucket, String key) {
        this.host = host;
        this.ages = ages;
        this.roots = roots;
        this.transaction = transaction;
        this.bucket = bucket;
        this.key = key;
        this.currentRow = bucket.objects().with(key);
    }

    /// Makes a record the current version, if the precondition allows.
    ObjectInfo put(ObjectRecord written, List<ObjectRecord.Joined> parts, Precondition precondition) {
        precondition.check(show(find(null)));
        Description description = ObjectLocks.forNew(bucket, written.description(), host.now());
        boolean replaces = transaction.get(currentRow) != null;
        ObjectRecord record = written.describedAs(description).at(makeWay(false));
        WatchIndex.add(transaction, bucket, key, record, replaces);
        Usage.countWrite(transaction, bucket, record);
        transaction.put(currentRow, record);
        if (!parts.isEmpty()) {
            transaction.put(ObjectRows.joined(bucket, key, record), new ObjectRows.Parts(parts));
        }
        Usage.requireRoom(transaction, bucket);
        return record.info(key, parts);
    }

    ObjectInfo amend(@Nullable String version, boolean bypassGovernance, Function<ObjectInfo, Description> change) {
        ObjectRows.Found found = ObjectRows.require(transaction, bucket, key, version);
        ObjectRecord was = found.record();
        Description description = change.apply(was.info(key, List.of()));
        ObjectLocks.checkChange(bucket, was.description(), description, host.now(), bypassGovernance);
        ObjectRecord amended = underPresentKey(was.describedAs(description));
        transaction.put(found.row(), amended);
        Usage.countChange(transaction, bucket);
        return amended.info(key, List.of());
    }

    /// A refusal leaves the transaction as it was.
    Deletion.Outcome delete(Deletion deletion) {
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
            remember(ObjectRecord.marker(ages.date().toEpochMilli(), marker));
            return new Deletion.Done(marker.id(), true);
        }
        if (found == null) {
            return new Deletion.Done(deletion.version(), false);
        }
        StoreException locked = lockOn(found, deletion.bypassGovernance());
        if (locked != null) {
            return new Deletion.Refused(locked);
        }
        remove(found);
        promote();
        return new Deletion.Done(deletion.version(), found.record().version().marker());
    }

    /// Clears the current version's row for a newer version or marker, and gives that its place.
    private Version makeWay(boolean marker) {
        ObjectRows.Found current = find(null);
        long floor = Math.max(
                history().clock(),
                current == null ? 0 : current.record().version().sequence());
        boolean named = bucket.keeping().versioning() == VersioningSettings.Versioning.ENABLED;
        ObjectRows.Found replaced = named ? null : find(ObjectInfo.NULL_VERSION);
        if (replaced != null) {
            checkState(lockOn(replaced, false) == null, "a locked version in a bucket without versioning");
            remove(replaced);
        }
        if (current != null && transaction.get(currentRow) != null) {
            transaction.delete(currentRow);
            WatchIndex.remove(transaction, bucket, key, current.record());
            remember(rewrapped(current.record()));
        }
        return new Version(Version.after(floor, host), named, marker);
    }

    private void remove(ObjectRows.Found found) {
        ObjectRecord record = found.record();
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

    /// If the key is left without a current version, the newest in its history takes over, unless that is a marker.
    private void promote() {
        if (transaction.get(currentRow) != null || history().rows() == 0) {
            return;
        }
        Key row = newestRow(history().ceiling());
        ObjectRows.Found newest = row == null ? null : ObjectRows.at(transaction, row);
        if (newest != null && !newest.record().version().marker()) {
            forget(newest);
            WatchIndex.add(transaction, bucket, key, newest.record(), false);
            transaction.put(currentRow, underPresentKey(newest.record()));
        }
    }

    /// The newest row of a history that has some. There is none only if another transaction has come between, and then
    /// this one will not apply.
    private @Nullable Key newestRow(long ceiling) {
        Key top = ObjectRows.older(bucket, key, ceiling);
        return transaction.get(top) != null ? top : transaction.first(top.next(), ObjectRows.olderEnd(bucket, key));
    }

    private void remember(ObjectRecord record) {
        transaction.put(ObjectRows.older(bucket, key, record.version().sequence()), record);
        count(record.version(), 1);
    }

    private void forget(ObjectRows.Found found) {
        transaction.delete(found.row());
        count(found.record().version(), -1);
    }

    private void count(Version version, int sign) {
        ObjectRows.History was = history();
        long clock = Version.after(Math.max(was.clock(), version.sequence()), host);
        long nullSequence = version.named() ? was.nullSequence() : sign > 0 ? version.sequence() : 0;
        if (was.rows() + sign == 0) {
            transaction.delete(bucket.history(key));
        } else {
            long ceiling = Math.max(was.ceiling(), version.sequence());
            Key newest = newestRow(ceiling);
            transaction.put(
                    bucket.history(key),
                    new ObjectRows.History(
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
        return ObjectLocks.onDeleting(found.record().description(), host.now(), bypassGovernance);
    }

    private ObjectRows.@Nullable Found find(@Nullable String version) {
        return ObjectRows.find(transaction, bucket, key, version);
    }

    private ObjectRows.History history() {
        return ObjectRows.history(transaction, bucket, key);
    }

    private @Nullable ObjectInfo show(ObjectRows.@Nullable Found found) {
        return found == null || found.record().version().marker()
                ? null
                : found.record().info(key, List.of());
    }
}
