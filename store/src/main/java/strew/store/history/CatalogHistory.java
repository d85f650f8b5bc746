package strew.store.history;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.History;
import strew.store.ListQuery;
import strew.store.Listing;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.Timeline;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.CatalogObjects;
import strew.store.objects.ObjectRecord;
import strew.store.objects.RemovedBucketRecord;
import strew.store.objects.RemovedRows;
import strew.store.publish.Page;
import strew.store.usage.StoreClock;

/// History, in the catalog.
public final class CatalogHistory implements History {
    /// How many rows one page may pass over.
    private static final int ROWS_A_PAGE = 20_000;

    private static final int ROWS_A_TIMELINE = 200_000;
    private static final int BUCKETS_SHOWN = 100;

    private final Ledger ledger;
    private final StoreClock clock;
    private final Horizon horizon;
    private final Rewinder rewinder;
    private final CatalogObjects objects;
    private final Consumer<Rewind> afterRewind;

    public CatalogHistory(
            Ledger ledger,
            StoreClock clock,
            Horizon horizon,
            Rewinder rewinder,
            CatalogObjects objects,
            Consumer<Rewind> afterRewind) {
        this.ledger = ledger;
        this.clock = clock;
        this.horizon = horizon;
        this.rewinder = rewinder;
        this.objects = objects;
        this.afterRewind = afterRewind;
    }

    static StoreException unknown(String bucket) {
        return new StoreException(
                StoreException.Reason.NO_SUCH_BUCKET,
                "There is no bucket %s, and history has none that was removed.".formatted(bucket));
    }

    @Override
    public Page list(String name, String prefix, @Nullable Instant since, @Nullable String token, int max) {
        Key after = token == null ? Table.REMOVED.key() : decode(token);
        Predicate<Instant> wanted = time -> since == null || !time.isBefore(since);
        return ledger.readForClient(view -> {
            List<RemovedBucket> removed = token != null
                    ? List.of()
                    : Streams.stream(RemovedBucketRecord.allNamed(view, name))
                            .map(this::show)
                            .filter(bucket -> wanted.test(bucket.time()))
                            .limit(BUCKETS_SHOWN)
                            .toList();
            List<Removal> removals = new ArrayList<>();
            int passed = 0;
            for (BucketRecord bucket : named(view, name)) {
                Key range = RemovedRows.under(bucket, prefix);
                if (after.next().compareTo(range.end()) >= 0) {
                    continue;
                }
                for (Row row : view.rows(Comparators.max(range, after.next()), range.end())) {
                    Removal removal = show(RemovedRows.keyIn(bucket, row.key()), row.as(ObjectRecord.class));
                    if (wanted.test(removal.time())) {
                        removals.add(removal);
                    }
                    if (removals.size() >= max || ++passed >= ROWS_A_PAGE) {
                        String next = Base64.getUrlEncoder()
                                .withoutPadding()
                                .encodeToString(row.key().bytes());
                        return new Page(horizon.in(view), removed, removals, next);
                    }
                }
            }
            return new Page(horizon.in(view), removed, removals, null);
        });
    }

    @Override
    public Timeline timeline(String name) {
        return ledger.readForClient(view -> {
            Bursts bursts = new Bursts();
            int seen = 0;
            for (BucketRecord bucket : named(view, name)) {
                for (Row row : view.rows(RemovedRows.of(bucket))) {
                    if (++seen > ROWS_A_TIMELINE) {
                        return bursts.timeline(false);
                    }
                    bursts.add(show("", row.as(ObjectRecord.class)));
                }
            }
            return bursts.timeline(true);
        });
    }

    /// The buckets that have or had a name, in the order of their rows.
    private static List<BucketRecord> named(View catalog, String name) {
        List<BucketRecord> buckets = Stream.concat(
                        Stream.ofNullable(catalog.read(BucketRecord.key(name), BucketRecord.class)),
                        Streams.stream(RemovedBucketRecord.allNamed(catalog, name))
                                .map(RemovedBucketRecord::bucket))
                .sorted(Comparator.comparing(RemovedRows::of))
                .toList();
        if (buckets.isEmpty()) {
            throw unknown(name);
        }
        return buckets;
    }

    private static Key decode(String token) {
        try {
            return new Key(Base64.getUrlDecoder().decode(token));
        } catch (IllegalArgumentException _) {
            throw StoreException.refused("That is not the token of a page of history.");
        }
    }

    @Override
    public List<RemovedBucket> removedBuckets(String after, int max) {
        return ledger.readForClient(view -> {
            List<RemovedBucket> found = new ArrayList<>();
            for (String last = after; found.size() < max; last = found.getLast().name()) {
                List<Row> next = view.scan(
                        RemovedBucketRecord.named(last).end(),
                        Table.REMOVED_BUCKET.key().end(),
                        1);
                if (next.isEmpty()) {
                    break;
                }
                found.add(show(next.getFirst().as(RemovedBucketRecord.class)));
            }
            return found;
        });
    }

    @Override
    public Listing<ObjectInfo> listAt(String bucket, Instant at, ListQuery query) {
        return ledger.readForClient(view -> past(view, bucket, at).page(query));
    }

    @Override
    public OpenObject openAt(String bucket, Instant at, String key) {
        return objects.open(key, view -> past(view, bucket, at).require(key));
    }

    private PastListing past(View catalog, String bucket, Instant at) {
        horizon.require(catalog, at);
        Moment moment = new Moment(clock, at);
        return new PastListing(catalog, RewindTarget.namedAt(catalog, bucket, moment), moment);
    }

    @Override
    public RewindReport rewind(Rewind rewind, Consumer<Change> changes, Progress progress) {
        RewindReport report = rewinder.run(rewind, changes, progress);
        if (!rewind.dryRun()) {
            afterRewind.accept(rewind);
        }
        return report;
    }

    @Override
    public Summary summary() {
        View catalog = ledger.local();
        return new Summary(
                horizon.in(catalog),
                catalog.tally(RemovedRows.COUNT),
                catalog.tally(RemovedRows.BYTES),
                HistorySize.stored(catalog));
    }

    @Override
    public Instant now() {
        return clock.now();
    }

    @Override
    public void confirmClock() {
        ledger.commitChange(clock::confirm);
    }

    private Removal show(String key, ObjectRecord record) {
        ObjectRecord.Removal removal = requireNonNull(record.removal());
        return new Removal(
                key,
                record.version().id(),
                record.version().marker(),
                record.size(),
                Instant.ofEpochMilli(record.modified()),
                timeOf(removal.time()),
                removal.by(),
                removal.cause(),
                removal.kept());
    }

    private RemovedBucket show(RemovedBucketRecord removed) {
        BucketRecord bucket = removed.bucket();
        return new RemovedBucket(
                bucket.name(), bucket.owner(), timeOf(bucket.created()), timeOf(removed.time()), removed.by());
    }

    private Instant timeOf(long recorded) {
        return clock.corrected(Instant.ofEpochMilli(recorded));
    }
}
