package strew.store.objects;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.store.Description;
import strew.store.Retention;
import strew.store.StoreException;
import strew.store.VersioningSettings;

/// What retention and legal holds forbid.
final class ObjectLocks {
    private ObjectLocks() {}

    /// A new version's description, with the bucket's default retention unless it has its own.
    static Description forNew(BucketRecord bucket, Description asked, Instant now) {
        if (asked.retention() != null || asked.legalHold() != null) {
            requireLocking(bucket);
        }
        VersioningSettings.DefaultRetention byDefault = bucket.keeping().defaultRetention();
        return asked.retention() == null && byDefault != null ? asked.withRetention(byDefault.from(now)) : asked;
    }

    /// The description of a version that a rewind brings back. Its locks come with it, if the bucket has object lock.
    static Description forRestored(BucketRecord bucket, Description past) {
        return bucket.keeping().locking()
                ? past
                : new Description(past.etag(), past.attributes(), past.tags(), null, null);
    }

    /// Why a version may not be deleted, if it may not.
    static @Nullable StoreException onDeleting(Description version, Instant now, boolean bypassGovernance) {
        if (version.held()) {
            return new StoreException(StoreException.Reason.LOCKED, "The version is under a legal hold.");
        }
        Retention retention = version.retention();
        return retention != null && retention.binds(now, bypassGovernance) ? retained(retention) : null;
    }

    /// A retention in force may only be made longer.
    static void checkChange(
            BucketRecord bucket, Description before, Description after, Instant now, boolean bypassGovernance) {
        Retention was = before.retention();
        Retention next = after.retention();
        if (!Objects.equals(was, next) || !Objects.equals(before.legalHold(), after.legalHold())) {
            requireLocking(bucket);
        }
        if (was != null
                && was.binds(now, bypassGovernance)
                && (next == null || next.mode() != was.mode() || next.until() < was.until())) {
            throw retained(was);
        }
    }

    static void checkChange(VersioningSettings before, VersioningSettings after) {
        if (after.locking() && after.versioning() != VersioningSettings.Versioning.ENABLED) {
            throw wrongState(
                    before.locking()
                            ? "Versioning cannot be suspended in a bucket with object lock."
                            : "Object lock needs versioning: enable that first.");
        }
        if ((before.locking() && !after.locking()) || (before.versioned() && !after.versioned())) {
            throw wrongState("Neither versioning nor object lock can be turned off again.");
        }
        if (after.defaultRetention() != null && !after.locking()) {
            throw wrongState("A default retention needs object lock.");
        }
    }

    private static void requireLocking(BucketRecord bucket) {
        if (!bucket.keeping().locking()) {
            throw wrongState("The bucket does not have object lock.");
        }
    }

    private static StoreException retained(Retention retention) {
        return new StoreException(
                StoreException.Reason.LOCKED,
                "The version is locked in %s mode until %s."
                        .formatted(
                                Ascii.toLowerCase(retention.mode().name()), Instant.ofEpochMilli(retention.until())));
    }

    private static StoreException wrongState(String message) {
        return new StoreException(StoreException.Reason.WRONG_STATE, message);
    }
}
