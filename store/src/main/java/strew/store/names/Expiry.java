package strew.store.names;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import strew.store.Deletion;
import strew.store.LifecycleRule;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Transaction;
/// Applies one bucket's lifecycle rules as of one moment.

public final class Expiry {
    private static final int DELETIONS_A_TRANSACTION = 500;
    private static final int KEYS_A_SCAN = 128;

    /// A bucket's rules, as they are stored.
    @StoredRecord(version = 1)
    record Rules(List<LifecycleRule> rules) {}

    private final Namespace names;
    private final BucketRecord bucket;
    private final List<LifecycleRule> all;
    private final List<LifecycleRule> enabled;
    private final Instant now;

    public Expiry(Namespace names, BucketRecord bucket, List<LifecycleRule> rules, Instant now) {
        this.names = names;
        this.bucket = bucket;
        this.all = rules;
        this.enabled = rules.stream().filter(LifecycleRule::enabled).toList();
        this.now = now;
    }

    public static List<LifecycleRule> rulesOf(Lookup catalog, BucketRecord bucket) {
        Rules stored = catalog.read(bucket.lifecycle(), Rules.class);
        return stored == null ? List.of() : stored.rules();
    }

    /// Gives how many versions, markers and uploads it has expired.
    public long run() {
        if (enabled.isEmpty()) {
            return 0;
        }
        long expired = abortUploads();
        var listing = new VersionListing(names.ledger().latest(), bucket);
        Key from = bucket.older();
        while (true) {
            List<Row> rows = listing.scan(from, bucket.older().end(), KEYS_A_SCAN);
            if (rows.isEmpty()) {
                break;
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new StoreException(StoreException.Reason.UNAVAILABLE, "The store is closing.");
            }
            for (String key : rows.stream().map(listing::keyOf).distinct().toList()) {
                expired += expire(key);
                from = KeyText.exact(bucket.older(), key).end();
            }
        }
        names.ledger().flush();
        return expired;
    }

    /// One round can leave more to do, as when the last version goes from under a marker.
    private long expire(String key) {
        List<LifecycleRule> rules = enabled.stream()
                .filter(rule -> key.startsWith(rule.filter().prefix()))
                .toList();
        long expired = 0;
        while (!rules.isEmpty()
                && !plan(names.ledger().latest(), bucket, key, rules).isEmpty()) {
            int done = names.ledger().compute(transaction -> apply(transaction, key, rules));
            if (done == 0) {
                break;
            }
            expired += done;
        }
        return expired;
    }

    private int apply(Transaction transaction, String key, List<LifecycleRule> rules) {
        BucketRecord present = bucket.reread(transaction);
        if (!rulesOf(transaction, present).equals(all)) {
            return 0;
        }
        var versions = new Versions(names, transaction, present, key);
        int done = 0;
        for (Deletion deletion : plan(transaction, present, key, rules)) {
            done += versions.delete(deletion) instanceof Deletion.Done ? 1 : 0;
        }
        return done;
    }

    private List<Deletion> plan(Lookup catalog, BucketRecord present, String key, List<LifecycleRule> rules) {
        ObjectRows.Found current = ObjectRows.find(catalog, present, key, null);
        long older = ObjectRows.history(catalog, present, key).rows();
        List<Deletion> due = new ArrayList<>();
        ObjectInfo newer = current == null ? null : current.record().info(key, List.of());
        if (newer != null && expires(newer, rules)) {
            return List.of(Deletion.of(key));
        }
        int rank = 0;
        for (Row row :
                older == 0 ? List.<Row>of() : names.ledger().latest().rows(KeyText.exact(present.older(), key))) {
            ObjectInfo version = row.as(ObjectRecord.class).info(key, List.of());
            boolean goes = newer == null
                    ? older == 1 && version.marker() && markerGoes(version, rules)
                    : noncurrentGoes(version, newer.modified(), rank++, rules);
            // Reading it again makes the transaction depend on its tags.
            if (goes
                    && Locks.onDeleting(version.description(), now, false) == null
                    && Arrays.equals(catalog.get(row.key()), row.value())) {
                due.add(new Deletion(key, version.version(), false, Precondition.NONE));
            }
            if (due.size() == DELETIONS_A_TRANSACTION) {
                break;
            }
            newer = version;
        }
        return due;
    }

    private boolean expires(ObjectInfo current, List<LifecycleRule> rules) {
        return rules.stream().map(rule -> rule.expiry(current)).anyMatch(due -> due != null && !due.isAfter(now));
    }

    private boolean markerGoes(ObjectInfo marker, List<LifecycleRule> rules) {
        return rules.stream().anyMatch(LifecycleRule::loneMarkers) || expires(marker, rules);
    }

    private boolean noncurrentGoes(ObjectInfo version, Instant since, int rank, List<LifecycleRule> rules) {
        return rules.stream()
                .anyMatch(rule -> passed(since, rule.noncurrentDays())
                        && rank >= rule.keptVersions()
                        && rule.filter().takes(version));
    }

    private long abortUploads() {
        return UploadRows.abortAll(
                names.ledger(),
                bucket,
                (upload, _) -> enabled.stream()
                        .anyMatch(rule -> upload.key().startsWith(rule.filter().prefix())
                                && passed(upload.initiated(), rule.uploadDays())));
    }

    private boolean passed(Instant since, int days) {
        return days > 0 && !LifecycleRule.due(since, days).isAfter(now);
    }
}
