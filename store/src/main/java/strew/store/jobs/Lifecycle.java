package strew.store.jobs;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.LifecycleRule;
import strew.store.StoreException;
import strew.store.catalog.Records;
import strew.store.catalog.View;
import strew.store.objects.BucketRecord;
import strew.store.objects.Expiry;

/// Applies each bucket's lifecycle rules once a day in UTC, when things fall due, and soon after the rules change.
final class Lifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);
    private static final Duration REST = Duration.ofMinutes(10);

    private record Applied(Instant day, HashCode rules) {}

    private final Plant plant;
    private Map<Long, Applied> applied = Map.of();

    Lifecycle(Plant plant) {
        this.plant = plant;
    }

    Duration step() {
        View catalog = plant.ledger().local();
        Instant now = plant.host().now();
        Map<Long, Applied> upToDate = new HashMap<>();
        for (BucketRecord bucket : BucketRecord.all(catalog)) {
            List<LifecycleRule> rules = Expiry.rulesOf(catalog, bucket);
            if (rules.isEmpty()) {
                continue;
            }
            var today = new Applied(
                    now.truncatedTo(ChronoUnit.DAYS), Hashing.sha256().hashBytes(Records.forHashing(rules)));
            if (today.equals(applied.get(bucket.id())) || apply(bucket, rules)) {
                upToDate.put(bucket.id(), today);
            }
        }
        applied = upToDate;
        return REST;
    }

    private boolean apply(BucketRecord bucket, List<LifecycleRule> rules) {
        try {
            plant.ledger().awaitWritable();
            long expired = new Expiry(plant.names(), bucket, rules).run();
            if (expired > 0) {
                LOG.info("The lifecycle of bucket {} has expired {} versions or uploads.", bucket.name(), expired);
            }
            return true;
        } catch (StoreException e) {
            LOG.warn("The lifecycle of bucket {} is put off. {}", bucket.name(), e.getMessage());
            return false;
        }
    }
}
