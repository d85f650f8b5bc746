package strew.store.setup;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.clouds.Fanout;
import strew.store.clouds.LineageFence;
import strew.store.clouds.Listings;
import strew.store.clouds.LockingWriter;
import strew.store.clouds.StoreMarker;
import strew.store.clouds.TrackedCloud;
import strew.store.config.CloudConfig;
import strew.store.config.Lineage;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;
import strew.store.pack.PackId;
import strew.store.runtime.Host;
import strew.store.runtime.Task;

/// Takes a bucket or directory into the store, as a new cloud or a replacement, without ever taking over another
/// store's.
public final class Adoption {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private Adoption() {}

    /// Fails unless a cloud can be reached and holds nothing of any store.
    public static void requireUnused(Host host, CloudConfig place) {
        if (call(host, place, _ -> holdsAStore(place.cloud()))) {
            throw StoreException.refused(
                    "Cloud %s already holds a store, and there is no catalog of it here. Unless it runs elsewhere, run `strew recover`.",
                    place.name());
        }
    }

    /// Fails unless the place is empty, damaged past recognition, or already this store's cloud of that name.
    ///
    /// @param replacing whether the user has said to write over what cannot be recognised
    /// @return whether it has that cloud's marker
    public static boolean requireFree(Host host, CloudConfig place, Sealer sealer, boolean replacing) {
        record Finding(boolean marked, String problem) {}
        Finding finding = call(host, place, cloud -> {
            try {
                String holder = StoreMarker.read(cloud, sealer).cloud();
                return new Finding(true, holder.equals(place.name()) ? "" : "is the same place as cloud " + holder);
            } catch (BrokenSealException e) {
                return new Finding(
                        false,
                        replacing && e.damaged() ? otherStore(place, sealer) : "has a marker that " + e.getMessage());
            } catch (LineageFence.FencedException _) {
                return new Finding(false, replacing ? otherStore(place, sealer) : "holds a store that was rescued");
            } catch (CloudException e) {
                if (!Fanout.meansDamage(e)) {
                    throw e;
                }
                return new Finding(
                        false,
                        replacing || !holdsAStore(place.cloud())
                                ? otherStore(place, sealer)
                                : "holds a store's blobs without its marker");
            }
        });
        if (!finding.problem().isEmpty()) {
            throw StoreException.refused(
                    "Cloud %s %s: give it an empty bucket, prefix or directory of its own.",
                    place.name(), finding.problem());
        }
        return finding.marked();
    }

    /// The marker goes last, so that a cloud that is up has the keyring.
    public static void mark(Host host, CloudConfig place, KeyringManager keys, int generation) {
        call(host, place, cloud -> {
            keys.seed(place.name(), cloud);
            new StoreMarker(place.name(), generation)
                    .write(cloud, keys.keyring().sealer());
            return true;
        });
    }

    /// Calls a cloud that the store does not track yet. Its puts take the configured lock.
    public static <T> T call(Host host, CloudConfig place, TrackedCloud.Call<T> call) {
        Cloud cloud = new LockingWriter(host, host::now, place.lock(), place.cloud());
        Task<T> task = new Task<>(host, "cloud-" + place.name(), () -> call.run(cloud));
        try {
            return host.join(task.result(), LIMIT, "it to answer");
        } catch (StoreException e) {
            throw new StoreException(
                    e.reason(), "Cloud %s cannot be used: %s".formatted(place.name(), e.getMessage()), e);
        } finally {
            task.cancel(new IOException("no longer wanted"));
        }
    }

    /// A place with no marker in this lineage may have another store's in another, and packs are shared by all.
    private static String otherStore(CloudConfig place, Sealer sealer) throws IOException {
        for (Lineage lineage : LineageFence.lineagesOn(place.cloud())) {
            if (StoreMarker.isOtherStores(place.in(lineage).cloud(), sealer)) {
                return "has a marker that belongs to another store";
            }
        }
        return "";
    }

    private static boolean holdsAStore(Cloud cloud) throws CloudException {
        if (LineageFence.lineagesOn(cloud).size() > 1
                || Listings.all(cloud, StoreMarker.NAME).stream()
                        .anyMatch(blob -> blob.name().equals(StoreMarker.NAME))) {
            return true;
        }
        for (String prefix : List.of("journal/", "checkpoints/", PackId.PREFIX)) {
            BlobPage page = cloud.list(prefix, null);
            if (!page.blobs().isEmpty() || page.nextToken() != null) {
                return true;
            }
        }
        return false;
    }
}
