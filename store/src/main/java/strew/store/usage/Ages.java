package strew.store.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Records;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;

/// How old things surely are, by the [StoreClock]. One that is dated in the future ages from when that was first seen,
/// so that it stalls nothing. Those sightings are not journalled: after a recovery the count begins again.
public final class Ages {
    private static final Logger LOG = LoggerFactory.getLogger(Ages.class);
    private static final Key SIGHTINGS = Table.USAGE.key().with("a");
    private static final int ROWS_A_BATCH = 1000;

    /// When a date was first seen.
    @StoredRecord(version = 1)
    record Sighting(long millis) {}

    private final Catalog catalog;
    private final StoreClock clock;

    public Ages(Catalog catalog, StoreClock clock) {
        this.catalog = catalog;
        this.clock = clock;
    }

    public StoreClock clock() {
        return clock;
    }

    /// The age of a thing that the store's clock dated.
    ///
    /// @param name distinguishes the thing from others of the same date
    public Duration of(String name, Instant date) {
        Duration age = clock.since(date, true);
        return age != null ? age : sinceFirstSeen(name, date);
    }

    /// The age of a thing that another clock dated, such as a provider's.
    public Duration ofForeign(String name, Instant date) {
        Duration age = clock.since(date, false);
        return age != null ? age : sinceFirstSeen(name, date);
    }

    private Duration sinceFirstSeen(String name, Instant date) {
        Key key = SIGHTINGS
                .withLong(date.toEpochMilli())
                .with(Hashing.sha256().hashString(name, UTF_8).asBytes());
        Sighting first = catalog.read(key, Sighting.class);
        Duration age = first == null ? null : clock.since(Instant.ofEpochMilli(first.millis()), true);
        if (age == null) {
            try {
                catalog.apply(new Batch()
                        .write(key, Records.encode(new Sighting(clock.now().toEpochMilli()))));
            } catch (StoreException e) {
                // It only makes a wait longer, and a full disk must not stop the collection that would free it.
                LOG.debug("A date in the future is not noted.", e);
            }
        }
        return requireNonNullElse(age, Duration.ZERO);
    }

    /// Drops the sightings of dates that are no longer in the future.
    public void prune() {
        Key come = SIGHTINGS.withLong(Math.max(0, clock.reached().toEpochMilli()));
        for (List<Row> rows : Iterables.partition(catalog.rows(SIGHTINGS, come), ROWS_A_BATCH)) {
            Batch batch = new Batch();
            rows.forEach(row -> batch.write(row.key(), null));
            catalog.apply(batch);
        }
    }
}
