package strew.store;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.config.CloudConfig;
import strew.store.config.Tariff;

/// The long jobs that repair a store and free its space. All run beside reads and writes, and may be killed at any
/// point.
public interface Maintenance {
    /// What a scrub does.
    ///
    /// @param deepFraction the part of the packs to read in full, from 0 to 1; each run goes on from the last
    /// @param repair whether to repair what is found before returning
    record ScrubOptions(double deepFraction, boolean repair) {}

    /// What a scrub found.
    ///
    /// @param damagedBlobs blobs that were missing or wrong, the journal's and the keys' included
    /// @param unrepairedBlobs those of them that still are, but for those of lost packs that no object needs
    /// @param uncheckedClouds clouds that could not be checked, each with the reason
    /// @param lostObjects how many objects and uploaded parts are beyond repair
    record ScrubReport(
            long packs,
            long bytesRead,
            long damagedBlobs,
            long unrepairedBlobs,
            List<String> uncheckedClouds,
            long lostObjects) {
        public boolean clean() {
            return unrepairedBlobs == 0 && uncheckedClouds.isEmpty() && lostObjects == 0;
        }
    }

    /// An object that cannot be read, with a `versionId` if it is an older version, or with an `uploadId`, an open
    /// upload that has such a part. One that is `removed` is in history, and does not count as lost.
    record LostObject(
            String bucket,
            String key,
            @Nullable String versionId,
            @Nullable String uploadId,
            boolean removed) {
        public LostObject(String bucket, String key, @Nullable String versionId, @Nullable String uploadId) {
            this(bucket, key, versionId, uploadId, false);
        }
    }

    /// The options of a garbage collection.
    ///
    /// @param grace how much history to keep. A retired pack stays on the clouds as long, but a day at most
    /// @param dryRun whether only to plan
    /// @param purge whether to erase all that has been deleted. The report's `problems` then name whatever is left
    record CollectOptions(Duration grace, boolean dryRun, boolean purge) {
        public CollectOptions {
            checkArgument(!purge || grace.isZero(), "a purge keeps no history");
        }

        public CollectOptions(Duration grace, boolean dryRun) {
            this(grace, dryRun, false);
        }

        public static CollectOptions purge(boolean dryRun) {
            return new CollectOptions(Duration.ZERO, dryRun, true);
        }
    }

    /// What a collection did, or would do. Bytes are summed over all clouds.
    ///
    /// @param liveBytes the shares that objects and open uploads need
    /// @param droppedPacks packs retired whole, since nothing in them is needed
    /// @param rewrittenPacks sparse or small packs whose live chunks went into new ones
    /// @param sparedPacks packs left alone for a minimum billed duration, the download budget or a cloud that is
    /// down
    /// @param thinnedBlocks those rewritten without their dead chunks. A dry run does not count them
    /// @param mergedBlocks those whose chunks another tenant's blocks now serve. Nor does a dry run count these
    /// @param downloadBytes fetched from remote clouds
    /// @param reclaimedBytes how much less the live packs take
    /// @param deletedBytes deleted from the clouds, after their grace period
    /// @param waitingBytes retired, but still in their grace period or on a cloud that is down
    /// @param waitingUntil when that period is over for all of them, at the latest
    /// @param lockedBytes not needed, but held by provider locks, of which the last ends at `lockedUntil`
    /// @param expiredVersions those that left history for good, and `expiredBytes` their size
    /// @param problems why some of the work is left, a sentence each
    record CollectReport(
            long liveBytes,
            long droppedPacks,
            long rewrittenPacks,
            long sparedPacks,
            long thinnedBlocks,
            long mergedBlocks,
            long downloadBytes,
            long reclaimedBytes,
            long deletedBytes,
            long waitingBytes,
            @Nullable Instant waitingUntil,
            long lockedBytes,
            @Nullable Instant lockedUntil,
            long expiredUploads,
            long expiredVersions,
            long expiredBytes,
            List<String> problems) {
        public CollectReport with(List<String> moreProblems) {
            return new CollectReport(
                    liveBytes,
                    droppedPacks,
                    rewrittenPacks,
                    sparedPacks,
                    thinnedBlocks,
                    mergedBlocks,
                    downloadBytes,
                    reclaimedBytes,
                    deletedBytes,
                    waitingBytes,
                    waitingUntil,
                    lockedBytes,
                    lockedUntil,
                    expiredUploads,
                    expiredVersions,
                    expiredBytes,
                    Stream.concat(problems.stream(), moreProblems.stream()).toList());
        }
    }

    /// How a cloud's blobs reached its new location. `missing` ones could not be rebuilt. `warnings` name the kits that
    /// may still point to the old location.
    record ReplaceReport(long copied, long rebuilt, long missing, List<String> warnings) {
        public ReplaceReport(long copied, long rebuilt, long missing) {
            this(copied, rebuilt, missing, List.of());
        }

        public ReplaceReport with(List<String> others) {
            return new ReplaceReport(copied, rebuilt, missing, others);
        }
    }

    /// The blobs that a repair has written, and those that a cloud which is up still lacks though k others have theirs.
    record RepairReport(long rebuilt, long missing) {}

    /// What a move rewrote.
    record MoveReport(long objects, long bytes) {}

    /// What a rekey did. `warnings` name the clouds that may still hold what was published before, and the like.
    ///
    /// @param notes what a revoked kit keeps even so, which is no failure
    record RekeyReport(int keyVersion, long rewrappedRoots, List<String> warnings, List<String> notes) {}

    /// What is left to do of publishing, which continues in the background.
    ///
    /// @param notes what no rekey will take from a kit's holder
    record PublishReport(List<String> warnings, List<String> notes) {}

    /// The users whose kits a retirement revoked and who have none now, and what is left to do of publishing.
    ///
    /// @param notes what provider locks keep of the old keys, which is no failure
    record RetireReport(List<String> kitsToIssue, List<String> warnings, List<String> notes) {}

    /// Checks the clouds against the catalog, and tells `lost` of each object that is beyond repair.
    ScrubReport scrub(ScrubOptions options, Consumer<LostObject> lost, Progress progress);

    /// Writes now the blobs that packs are known to lack, as the store does by itself in time. Its `missing`
    /// counts those of clouds that are down, and of lost packs, too.
    RepairReport repair(Progress progress);

    /// Frees what nothing needs, and merges small packs and the tenants' copies.
    CollectReport collect(CollectOptions options, Progress progress);

    /// Accepts `place` as the cloud of its name, and fills it: from the old place while that is readable, else from
    /// the other clouds. The store closes `place`, whether or not this succeeds.
    ReplaceReport replaceCloud(CloudConfig place, Progress progress);

    /// Moves a bucket to another pool. After a crash the move resumes automatically.
    ///
    /// @param breakKits whether to go on even if some kits could then not restore it
    MoveReport moveBucket(String bucket, String pool, boolean breakKits, Progress progress);

    default MoveReport moveBucket(String bucket, String pool, Progress progress) {
        return moveBucket(bucket, pool, false, progress);
    }

    /// Gives a bucket a new key for what is written from now on. If `active`, it also rewraps every root and replaces
    /// what was published; after a crash that resumes automatically.
    RekeyReport rekey(String bucket, boolean active, Progress progress);

    /// Lets kits restore a bucket as it is now and keeps that up to date, or takes its publication off the clouds.
    PublishReport publish(String bucket, boolean on, Progress progress);

    /// Reaches a cloud through `place` from now on, as when its credentials have changed. It must be the same bucket
    /// or folder, and take a write. The store closes `place`, whether or not this succeeds.
    void reconnectCloud(CloudConfig place);

    /// Fails as [#reconnectCloud] would, and changes nothing. It closes `place`.
    void checkCloud(CloudConfig place);

    /// Has reads and upkeep go by other prices for one of the store's clouds.
    void setTariff(String cloud, Tariff tariff);

    /// Writes a new recovery key over the configured file. The earlier ones still recover the store, since the new one
    /// is so far only on this machine.
    void replaceRecoveryKey();

    /// Retires every recovery key but the one in the configured file. The others can no longer recover the
    /// store, open what is sealed from now on, or seal anything that is trusted. Revokes every kit. After a
    /// crash it resumes automatically.
    RetireReport retireEarlierKeys();
}
