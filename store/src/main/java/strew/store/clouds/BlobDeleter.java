package strew.store.clouds;

import java.time.Duration;
import java.util.function.Consumer;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;

/// The only place where the store deletes a blob from a cloud.
///
/// It checks the writer's lease just before each delete. A gateway that has been replaced has an outdated catalog, and
/// would delete blobs that the new writer needs. The caller decides whether a blob is still needed.
public final class BlobDeleter {
    private final Runnable ensureLease;

    /// Only the journal makes one, since it holds the lease. Other code gets it from the ledger.
    ///
    /// @param ensureLease returns only while no other gateway can be writing
    public BlobDeleter(Runnable ensureLease) {
        this.ensureLease = ensureLease;
    }

    /// Deletes a blob, and waits for the cloud's answer. Deleting a missing blob succeeds.
    public void delete(TrackedCloud cloud, String blob) {
        ensureLease.run();
        send(cloud, blob);
    }

    /// As [#delete], but reports the cloud's failure to `problems` and returns false. A lost lease is still thrown.
    public boolean tryDelete(TrackedCloud cloud, String blob, Consumer<String> problems) {
        ensureLease.run();
        try {
            send(cloud, blob);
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

    /// Deletes a piece of the [Reserve], from inside a cloud call.
    ///
    /// This needs no lease, because a piece holds only noise. Nor could it wait for one: on a full cloud, the epoch
    /// marker that gives the lease needs the piece's room.
    static void deleteReservePiece(Cloud backend, int piece) throws CloudException {
        backend.delete(Reserve.name(piece));
    }

    private static void send(TrackedCloud cloud, String blob) {
        cloud.await(backend -> {
            backend.delete(blob);
            return blob;
        });
    }
}
