package strew.store.clouds;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;

/// The only place where the store deletes a blob from a cloud.
///
/// It checks the writer's lease just before each delete. A gateway that has been replaced has an outdated catalog, and
/// would delete blobs that the new writer needs. The caller decides whether a blob is still needed.
public final class BlobDeleter {
    private static final int MOST_VERSIONS = 100;

    private interface Removal {
        void run(Cloud backend) throws CloudException;
    }

    private final Runnable ensureLease;

    /// Only the journal makes one, since it holds the lease. Other code gets it from the ledger.
    ///
    /// @param ensureLease returns only while no other gateway can be writing
    public BlobDeleter(Runnable ensureLease) {
        this.ensureLease = ensureLease;
    }

    /// Deletes a blob, and waits for the cloud's answer. Deleting a missing blob succeeds.
    ///
    /// On a cloud with versions it deletes them all. Those that are locked are hidden, and left to collection.
    public void delete(TrackedCloud cloud, String blob) {
        send(cloud, removal(cloud, blob));
    }

    /// As [#delete], but reports the cloud's failure to `problems` and returns false. A lost lease is still thrown.
    public boolean tryDelete(TrackedCloud cloud, String blob, Consumer<String> problems) {
        Removal removal;
        try {
            removal = removal(cloud, blob);
        } catch (StoreException e) {
            problems.accept(e.getMessage());
            return false;
        }
        ensureLease.run();
        try {
            run(cloud, removal);
            return true;
        } catch (StoreException e) {
            problems.accept(e.getMessage());
            return false;
        }
    }

    /// Deletes what puts that were cut short at least that long ago have left.
    public void deleteUnfinished(TrackedCloud cloud, Duration age) {
        ensureLease.run();
        cloud.await(backend -> {
            backend.deleteUnfinished(age);
            return age;
        });
    }

    /// As [#delete], in one call, for a blob that is likely to be locked. Any versions of it are left to collection.
    public void hide(TrackedCloud cloud, String blob) {
        send(cloud, backend -> backend.delete(blob));
    }

    /// Deletes one version or delete marker, unless it is locked: then it gives the end of the lock.
    ///
    /// A hold has no end, so it counts as lasting another day.
    public Optional<Instant> deleteVersion(TrackedCloud cloud, String blob, String version) {
        ensureLease.run();
        return cloud.await(backend -> deleteUnlessLocked(backend, blob, version)
                ? Optional.empty()
                : Optional.of(backend.versions()
                        .lockedUntil(blob, version)
                        .filter(cloud.now()::isBefore)
                        .orElse(cloud.now().plus(Duration.ofDays(1)))));
    }

    /// Deletes a piece of the [Reserve], from inside a cloud call.
    ///
    /// This needs no lease, because a piece holds only noise. Nor could it wait for one: on a full cloud, the epoch
    /// marker that gives the lease needs the piece's room.
    static void deleteReservePiece(TrackedCloud cloud, Cloud backend, int piece) throws CloudException {
        String blob = Reserve.name(piece);
        if (cloud.versioned()) {
            erase(backend, blob, versionsOf(backend, blob));
        } else {
            backend.delete(blob);
        }
    }

    private static Removal removal(TrackedCloud cloud, String blob) {
        if (!cloud.versioned()) {
            return backend -> backend.delete(blob);
        }
        List<BlobVersion> versions = cloud.await(backend -> versionsOf(backend, blob));
        return backend -> erase(backend, blob, versions);
    }

    /// The latest comes last, so that no older one comes to light.
    private static List<BlobVersion> versionsOf(Cloud backend, String blob) throws CloudException {
        return VersionListings.of(backend, blob, _ -> true, Comparator.comparing(BlobVersion::latest), MOST_VERSIONS);
    }

    private static void erase(Cloud backend, String blob, List<BlobVersion> versions) throws CloudException {
        boolean anyLeft = versions.size() == MOST_VERSIONS;
        boolean hidden = false;
        for (BlobVersion version : versions) {
            hidden = anyLeft && version.latest() && version.marker();
            anyLeft |= !hidden && !deleteUnlessLocked(backend, blob, version.version());
        }
        if (anyLeft && !hidden) {
            backend.delete(blob);
        }
    }

    private static boolean deleteUnlessLocked(Cloud backend, String blob, String version) throws CloudException {
        try {
            backend.versions().delete(blob, version);
            return true;
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.LOCKED) {
                throw e;
            }
            return false;
        }
    }

    private void send(TrackedCloud cloud, Removal removal) {
        ensureLease.run();
        run(cloud, removal);
    }

    private static void run(TrackedCloud cloud, Removal removal) {
        cloud.await(backend -> {
            removal.run(backend);
            return true;
        });
    }
}
