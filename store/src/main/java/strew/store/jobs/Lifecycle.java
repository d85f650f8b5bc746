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
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.Expiry;
import strew.store.objects.UploadExpiry;
import strew.store.objects.Versions;
import strew.store.runtime.Host;
import strew.store.usage.Ages;

/// Applies each bucket's lifecycle rules once a day in UTC, when things fall due, and soon after the rules change.
public final class Lifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);
    private static final Duration REST = Duration.ofMinutes(10);

    private record Applied(Instant day, HashCode rules) {}

    private final Host host;
    private final Ledger ledger;
    private final Ages ages;
    private final Versions.Factory versions;
    private final UploadExpiry uploads;
    private Map<Long, Applied> applied = Map.of();

    public Lifecycle(Host host, Ledger ledger, Ages ages, Versions.Factory versions, UploadExpiry uploads) {
        this.host = host;
        this.ledger = ledger;
        this.ages = ages;
        this.versions = versions;
        this.uploads = uploads;
    }

    public Duration step() {
        View catalog = ledger.local();
        Instant now = host.now();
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
            ledger.awaitWritable();
            long expired = new Expiry(host, ledger, ages, versions, uploads, bucket, rules).run();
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
