package strew.store.access;

import java.util.function.Function;
import java.util.function.LongPredicate;
import strew.store.admin.Goal;
import strew.store.catalog.Lookup;
import strew.store.clouds.CloudRecord;
import strew.store.keys.KeyRoster;
import strew.store.objects.BucketRecord;
import strew.store.objects.PendingSplit;
import strew.store.pool.Pools;

/// Tells from the catalog how far a change has come, since the server goes on with a begun job by itself.
public final class ChangeProgress {
    /// How far a change has come.
    public enum Stage {
        /// Nothing will bring it about.
        NOT_MADE,
        UNDER_WAY,
        /// In the catalog, and so done once that is on the clouds.
        REACHED,
        /// A later change has taken its place.
        OVERTAKEN,
        /// The catalog does not show it.
        UNKNOWN
    }

    private final Pools pools;
    private final LongPredicate isPublished;

    /// `isPublished` tells by a bucket's id whether the clouds hold a publication of it.
    public ChangeProgress(Pools pools, LongPredicate isPublished) {
        this.pools = pools;
        this.isPublished = isPublished;
    }

    /// Adds what must be read before the change begins.
    public Goal complete(Lookup catalog, Goal goal) {
        if (goal.kind() != Goal.Kind.REPLACE_CLOUD) {
            return goal;
        }
        CloudRecord cloud = CloudRecord.find(catalog, goal.subject());
        return new Goal(goal.kind(), goal.subject(), String.valueOf(cloud == null ? 1 : cloud.generation() + 1));
    }

    /// How far it has come.
    ///
    /// @param committed whether the change's first commit is in the catalog
    public Stage stage(Lookup catalog, Goal goal, boolean committed) {
        Stage stage = switch (goal.kind()) {
            case MAINTENANCE, REPLACE_KEY -> Stage.UNKNOWN;
            case REPLACE_CLOUD -> ofReplacement(catalog, goal);
            case TRANSACTION -> Stage.REACHED;
            case MOVE -> ofBucket(catalog, goal, bucket -> ofMove(bucket, goal.target()));
            case REKEY -> ofBucket(catalog, goal, bucket -> reachedIf(!bucket.rekeying()));
            case PUBLISH -> ofBucket(catalog, goal, bucket -> ofPublication(catalog, bucket, true));
            case UNPUBLISH -> ofBucket(catalog, goal, bucket -> ofPublication(catalog, bucket, false));
            case RETIRE_KEYS -> ofRetirement(KeyRoster.stored(catalog));
        };
        return committed || !beginsWithCommit(goal) ? stage : Stage.NOT_MADE;
    }

    /// Whether its first commit decides that it will come about.
    public static boolean beginsWithCommit(Goal goal) {
        return switch (goal.kind()) {
            case TRANSACTION, MOVE, REKEY, PUBLISH, UNPUBLISH, RETIRE_KEYS -> true;
            case MAINTENANCE, REPLACE_CLOUD, REPLACE_KEY -> false;
        };
    }

    private static Stage ofBucket(Lookup catalog, Goal goal, Function<BucketRecord, Stage> stage) {
        BucketRecord bucket = catalog.read(BucketRecord.key(goal.subject()), BucketRecord.class);
        return bucket == null ? Stage.OVERTAKEN : stage.apply(bucket);
    }

    private Stage ofMove(BucketRecord bucket, String pool) {
        return pools.withId(bucket.pool()).name().equals(pool) ? reachedIf(!bucket.moving()) : Stage.OVERTAKEN;
    }

    private Stage ofPublication(Lookup catalog, BucketRecord bucket, boolean wanted) {
        boolean rewriting = wanted && PendingSplit.find(catalog, bucket.id()) != null;
        return bucket.published() == wanted
                ? reachedIf(isPublished.test(bucket.id()) == wanted && !rewriting)
                : Stage.OVERTAKEN;
    }

    private static Stage ofReplacement(Lookup catalog, Goal goal) {
        CloudRecord cloud = CloudRecord.find(catalog, goal.subject());
        return cloud == null || cloud.generation() < Integer.parseInt(goal.target())
                ? Stage.NOT_MADE
                : reachedIf(!cloud.rebuilding());
    }

    /// The markers' floor rises last, once every cloud has been reached.
    private static Stage ofRetirement(KeyRoster roster) {
        return reachedIf(roster.floor().markers() >= roster.sealingKey());
    }

    private static Stage reachedIf(boolean reached) {
        return reached ? Stage.REACHED : Stage.UNDER_WAY;
    }
}
