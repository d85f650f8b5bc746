package strew.store.publish;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.clouds.CloudSet;
import strew.store.clouds.TrackedCloud;
import strew.store.cluster.Cluster;
import strew.store.cluster.ClusterLock;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.objects.BucketRecord;
import strew.store.objects.PendingSplit;
import strew.store.objects.ReadDenial;
import strew.store.objects.Roots;
import strew.store.pool.Pool;
import strew.store.pool.Pools;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;

/// Keeps the publications up to date, and the clouds clear of outdated ones.
public final class Publisher {
    /// Until this is set, the clouds need not be searched for outdated publications.
    private static final Key EVER = Table.SETTING.key().with("published");
    private static final Key EDITIONS = Table.TALLY.key().with("editions");
    private static final String RETRYING = "Publishing failed, and will be tried again. ";
    private static final Duration REST = Duration.ofMinutes(1);
    private static final Duration RETRY_LOSSES = Duration.ofHours(1);
    private static final int ROUNDS = 8;

    /// How a refresh went.
    ///
    /// @param failures why each bucket, by name, is still published as it was before
    /// @param cloudsLeftOut the clouds that may still hold what was published before
    public record Outcome(Map<String, StoreException> failures, List<String> cloudsLeftOut) {
        public List<String> warnings() {
            List<String> warnings = new ArrayList<>();
            failures.forEach((bucket, failure) ->
                    warnings.add("Kits see bucket %s as it was earlier. %s".formatted(bucket, failure.getMessage())));
            cloudsLeftOut.forEach(cloudName -> warnings.add(
                    "Cloud %s may hold outdated publications, which revoked kits can open, until it is back."
                            .formatted(cloudName)));
            return warnings;
        }
    }

    private final Host host;
    private final Ledger ledger;
    private final CloudSet clouds;
    private final MemoryBudget budget;
    private final Pools pools;
    private final Roots roots;
    private final PageWriter pages;
    private final ClusterLock lock;

    private volatile boolean cloudsUnchecked = true;
    private volatile Outcome last = new Outcome(Map.of(), List.of());

    public Publisher(
            Host host,
            Ledger ledger,
            Cluster cluster,
            CloudSet clouds,
            MemoryBudget budget,
            Pools pools,
            Roots roots,
            PageWriter pages) {
        this.host = host;
        this.ledger = ledger;
        this.clouds = clouds;
        this.budget = budget;
        this.pools = pools;
        this.roots = roots;
        this.pages = pages;
        this.lock = new ClusterLock(host, cluster, Cluster.Role.PUBLISHING);
    }

    public List<String> warnings() {
        return ImmutableList.copyOf(Iterables.concat(last.warnings(), ReadDenial.warnings(ledger.local())));
    }

    public @Nullable Instant publishedAt(long bucketId) {
        Publication publication = Publication.find(ledger.local(), bucketId);
        return publication == null ? null : Instant.ofEpochMilli(publication.time());
    }

    /// What a revoked kit keeps of this bucket after an active rekey, a sentence each.
    public List<String> revocationLimits(String name) {
        BucketRecord bucket = ledger.local().read(BucketRecord.key(name), BucketRecord.class);
        return bucket == null || !everPublished()
                ? List.of()
                : RevocationLimits.of(ledger.local(), bucket, poolOf(bucket));
    }

    public void cloudReturned() {
        cloudsUnchecked = true;
    }

    /// Refreshes if anything has changed, and says how long to rest: long enough that this takes a tenth of the time.
    public Duration step() {
        long began = host.nanoTime();
        if (everPublished() && (cloudsUnchecked || !last.failures().isEmpty() || anyChanged())) {
            refresh(false, Progress.NONE);
        }
        return Collections.max(List.of(REST, host.since(began).multipliedBy(10)));
    }

    private boolean everPublished() {
        return ledger.local().get(EVER) != null;
    }

    /// Starts or stops publishing a bucket, and gives its id. It takes a refresh to show on the clouds.
    public long set(String name, boolean on) {
        return ledger.commit(transaction -> {
            BucketRecord bucket = BucketRecord.require(transaction, name);
            if (on) {
                requireKeyed(pools, bucket);
                ReadDenial.requireNone(transaction, bucket);
            }
            if (on && !bucket.published()) {
                PendingSplit.request(transaction, bucket);
            }
            bucket.withPublished(on).store(transaction);
            if (on) {
                transaction.write(EVER, new byte[0]);
            } else {
                SharedStates.dropBelow(transaction, bucket, Integer.MAX_VALUE);
            }
            return bucket.id();
        });
    }

    /// Policies and revocation work by withholding chunks' secrets, which a keyless scheme does not need.
    public static void requireKeyed(Pools pools, BucketRecord bucket) {
        pools.withId(bucket.pool())
                .requireKeyed("no policy or revocation would hold: move the bucket to a pool with a keyed scheme");
        if (bucket.moving()) {
            pools.all().forEach(pool -> pool.requireKeyed("wait for the bucket's move to end: it may have data there"));
        }
    }

    private boolean anyChanged() {
        View catalog = ledger.local();
        List<BucketRecord> buckets = published(catalog);
        boolean changed = buckets.size() != Publication.bucketIds(catalog).size();
        for (BucketRecord bucket : buckets) {
            ledger.commitChangeLocally(transaction -> SharedStates.update(transaction, roots, bucket));
            Publication publication = Publication.find(catalog, bucket.id());
            changed |= publication == null
                    || !publication.stamp().equals(BucketPublisher.stamp(catalog, bucket))
                    || lossesAreDue(publication);
        }
        return changed;
    }

    /// A repair may have brought back what it shows as lost.
    private boolean lossesAreDue(Publication publication) {
        return publication.withLosses()
                && Math.abs(host.now().toEpochMilli() - publication.time()) > RETRY_LOSSES.toMillis();
    }

    /// Refreshes, and fails if this bucket's publication stays as it was. Gives warnings of the rest.
    public List<String> refreshFor(String bucket, Progress progress) {
        BucketRecord record = ledger.local().read(BucketRecord.key(bucket), BucketRecord.class);
        Publication earlier = record == null ? null : Publication.find(ledger.local(), record.id());
        Outcome outcome = refresh(earlier != null && earlier.withLosses(), progress);
        StoreException failure = outcome.failures().get(bucket);
        if (failure != null) {
            throw new StoreException(failure.reason(), RETRYING + failure.getMessage(), failure);
        }
        return outcome.warnings();
    }

    /// Refreshes, and says what it could not do instead of failing.
    public List<String> tryRefresh() {
        try {
            return refresh(false, Progress.NONE).warnings();
        } catch (StoreException e) {
            return List.of(RETRYING + e.getMessage());
        }
    }

    /// Brings every publication up to date.
    ///
    /// @param packsChanged whether chunks may have moved, so that even an unchanged bucket is looked through
    public Outcome refresh(boolean packsChanged, Progress progress) {
        if (!everPublished()) {
            return last;
        }
        return lock.take("a publication", progress, () -> {
            cloudsUnchecked = true;
            ledger.awaitWritable();
            PublishedBlobs blobs = new PublishedBlobs(host, ledger, clouds);
            Map<String, StoreException> failures = new TreeMap<>();
            List<BucketRecord> buckets = published(ledger.local());
            // Without a record of what a bucket had published, there is no telling what may go.
            boolean mayDelete = true;
            for (BucketRecord bucket : buckets) {
                try {
                    Publication publication = refresh(blobs, bucket, packsChanged, progress);
                    keep(blobs, publication, poolOf(bucket).clouds());
                } catch (StoreException e) {
                    failures.put(bucket.name(), e);
                    Publication earlier = Publication.find(ledger.local(), bucket.id());
                    mayDelete &= earlier != null;
                    keep(blobs, earlier, clouds.all());
                }
            }
            List<Long> gone = new ArrayList<>(Publication.bucketIds(ledger.local()));
            gone.removeAll(Lists.transform(buckets, BucketRecord::id));
            for (long id : gone) {
                RevocationLimits.remember(ledger, Publication.find(ledger.local(), id));
                Publication.forget(ledger, id);
            }
            if (mayDelete) {
                blobs.sweep();
            }
            cloudsUnchecked = blobs.leftOut().keySet().stream().anyMatch(this::isUp);
            last = new Outcome(
                    failures,
                    mayDelete
                            ? List.copyOf(blobs.leftOut().keySet())
                            : Lists.transform(clouds.all(), TrackedCloud::name));
            return last;
        });
    }

    private boolean isUp(String cloudName) {
        return clouds.up().stream().anyMatch(cloud -> cloud.name().equals(cloudName));
    }

    private static void keep(PublishedBlobs blobs, @Nullable Publication publication, List<TrackedCloud> clouds) {
        if (publication != null) {
            blobs.keep(clouds, publication.blobs());
            blobs.keep(clouds, List.of(publication.head()));
        }
    }

    private Publication refresh(PublishedBlobs blobs, BucketRecord known, boolean packsChanged, Progress progress) {
        for (int round = 0; round < ROUNDS; round++) {
            ledger.commitChange(transaction -> SharedStates.update(transaction, roots, known));
            try (ReadView state = ledger.durable()) {
                BucketRecord bucket = known.reread(state.view());
                // A write may have wound the key since, to a version that no kit could open yet.
                if (SharedStates.of(state.view(), bucket)
                        .containsKey(bucket.keys().version())) {
                    return refresh(blobs, state.view(), bucket, packsChanged, progress);
                }
            }
        }
        throw new StoreException(StoreException.Reason.BUSY, "The bucket's key keeps changing.");
    }

    private Publication refresh(
            PublishedBlobs blobs, View state, BucketRecord bucket, boolean packsChanged, Progress progress) {
        Publication earlier = Publication.find(ledger.local(), bucket.id());
        RevocationLimits.remember(ledger, earlier);
        if (earlier != null
                && !packsChanged
                && !lossesAreDue(earlier)
                && earlier.stamp().equals(BucketPublisher.stamp(state, bucket))
                && blobs.everywhere(poolOf(bucket), earlier.blobs())
                && blobs.everywhere(poolOf(bucket), List.of(earlier.head()))) {
            return earlier;
        }
        // Unlike the count, the epoch rises across a recovery or a power cut.
        ledger.commitChangeLocally(transaction -> transaction.add(EDITIONS, 1));
        long generation =
                (long) ledger.awaitWritable() << Integer.SIZE | ledger.local().tally(EDITIONS);
        // A head may land though its put fails, and kits take the newest.
        Consumer<Publication> keepBoth = next -> {
            if (earlier != null) {
                ledger.commitChangeLocally(earlier.orPerhaps(next)::store);
            }
        };
        Publication publication = new BucketPublisher(host, budget, pools, roots, pages, blobs, state, bucket)
                .write(generation, keepBoth, progress);
        ledger.commitChangeLocally(publication::store);
        RevocationLimits.remember(ledger, publication);
        return publication;
    }

    private Pool poolOf(BucketRecord bucket) {
        return pools.withId(bucket.pool());
    }

    private static List<BucketRecord> published(View catalog) {
        return ImmutableList.copyOf(Iterables.filter(
                BucketRecord.all(catalog), bucket -> bucket.published() && !ReadDenial.appliesTo(catalog, bucket)));
    }
}
