package strew.store.journal.log;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.catalog.Format;
import strew.store.catalog.StoredRecord;
import strew.store.clouds.Fanout;
import strew.store.clouds.Listings;

/// The blob by which a writer announces its epoch.
///
/// @param leaseMillis how long its leases are, since the next writer may be configured with shorter ones
/// @param gateway the writer's process and host, which format 1 lacks
@StoredRecord(version = Format.CURRENT)
public record EpochMarker(long leaseMillis, @Nullable String gateway) {
    public static final String PREFIX = "epochs/";
    private static final int MOST_READ = 8;

    Duration lease() {
        return Duration.ofMillis(leaseMillis);
    }

    static String name(Epoch epoch) {
        return PREFIX + epoch.text();
    }

    public static List<Epoch> list(Cloud cloud) throws CloudException {
        return Listings.all(cloud, PREFIX).stream()
                .map(blob -> blob.name().substring(PREFIX.length()))
                .filter(name -> name.matches(Epoch.PATTERN))
                .map(Epoch::parse)
                .toList();
    }

    /// Those that open among the highest few.
    public static Map<Epoch, EpochMarker> read(JournalClouds clouds, Cloud cloud, List<Epoch> epochs)
            throws IOException {
        Map<Epoch, EpochMarker> opened = new LinkedHashMap<>();
        for (Epoch epoch : epochs.stream()
                .sorted(Comparator.reverseOrder())
                .limit(MOST_READ)
                .toList()) {
            try {
                opened.put(epoch, clouds.open(name(epoch), clouds.fetch(cloud, name(epoch)), EpochMarker.class));
            } catch (IOException e) {
                if (!Fanout.meansDamage(e)) {
                    throw e;
                }
            }
        }
        return opened;
    }

    /// Whether a cloud's listing has an epoch above `own`.
    ///
    /// Only a marker that opens counts, or one cloud could stop every gateway by making one up. A cloud that lists
    /// one which does not open cannot say that there is none either.
    public static boolean anyAbove(Epoch own, JournalClouds clouds, Cloud cloud, List<Epoch> listed)
            throws IOException {
        List<Epoch> higher =
                listed.stream().filter(other -> other.compareTo(own) > 0).toList();
        if (!higher.isEmpty() && read(clouds, cloud, higher).isEmpty()) {
            throw new IOException("It lists a later epoch that cannot be read.");
        }
        return !higher.isEmpty();
    }
}
