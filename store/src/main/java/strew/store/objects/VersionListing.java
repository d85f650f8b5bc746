package strew.store.objects;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.ListQuery;
import strew.store.Listing;
import strew.store.ObjectInfo;
import strew.store.StoredObjects;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;

/// A bucket's current and older versions as one sequence, under the rows that they have or would have as older ones.
final class VersionListing {
    private final View view;
    private final BucketRecord bucket;
    private boolean currentAreDenser;

    VersionListing(View view, BucketRecord bucket) {
        this.view = view;
        this.bucket = bucket;
    }

    Listing<StoredObjects.Listed> page(ListQuery query, @Nullable String afterVersion) {
        Listing<Row> rows = new Pager<>(
                        this::scan, text -> KeyText.prefix(bucket.older(), text), this::keyOf, row -> row)
                .page(query, past(query.after(), afterVersion));
        List<StoredObjects.Listed> entries = new ArrayList<>();
        String previous = null;
        for (Row row : rows.entries()) {
            String key = keyOf(row);
            ObjectRecord record = row.as(ObjectRecord.class);
            // A key's first row is its latest, unless the page begins among its rows.
            boolean latest = !key.equals(previous) && (!key.equals(query.after()) || isLatest(key, record));
            entries.add(new StoredObjects.Listed(record.info(key, List.of()), latest));
            previous = key;
        }
        return new Listing<>(entries, rows.commonPrefixes(), rows.next());
    }

    /// Up to `limit` rows in a range.
    List<Row> scan(Key from, Key to, int limit) {
        // The table that fills the page sooner goes first, and bounds the other, which may be all deleted rows.
        Pager.Rows first = currentAreDenser ? this::scanCurrent : this::scanOlder;
        Pager.Rows second = currentAreDenser ? this::scanOlder : this::scanCurrent;
        List<Row> some = first.scan(from, to, limit);
        Key bound = some.size() < limit ? to : ObjectRows.olderEnd(bucket, keyOf(some.getLast()));
        List<Row> others = second.scan(from, bound, limit);
        currentAreDenser ^= others.size() > some.size();
        return Stream.concat(some.stream(), others.stream())
                .sorted(Comparator.comparing(Row::key))
                .limit(limit)
                .toList();
    }

    private List<Row> scanCurrent(Key from, Key to, int limit) {
        // The first current version may be the one that a page has just ended with.
        return view.scan(rowIn(bucket.objects(), from), rowIn(bucket.objects(), to), limit + 1).stream()
                .map(this::asOlder)
                .filter(row -> row.key().compareTo(from) >= 0)
                .toList();
    }

    /// Begins at the newest row of the first key that has older ones, past the rows that were deleted above it.
    private List<Row> scanOlder(Key from, Key to, int limit) {
        List<Row> first = view.scan(rowIn(bucket.olderSummaries(), from), rowIn(bucket.olderSummaries(), to), 1);
        if (first.isEmpty()) {
            return List.of();
        }
        Key newest = ObjectRows.older(
                bucket,
                first.getFirst().key().textAfter(bucket.olderSummaries()),
                first.getFirst().as(ObjectRows.Summary.class).ceiling());
        return view.scan(Comparators.max(from, newest), to, limit);
    }

    String keyOf(Row row) {
        return KeyText.of(bucket.older(), row.key());
    }

    /// A named version's id gives its place even once it is gone. A null one's does not, so its key starts again.
    private Key past(String key, @Nullable String version) {
        Key all = KeyText.exact(bucket.older(), key);
        if (version == null) {
            return all.end();
        }
        if (!version.equals(ObjectInfo.NULL_VERSION)) {
            return ObjectRows.older(bucket, key, Version.sequenceOf(version)).next();
        }
        ObjectRows.Found found = ObjectRows.find(view, bucket, key, version);
        return found == null
                ? all
                : ObjectRows.older(bucket, key, found.record().version().sequence())
                        .next();
    }

    /// The same bound in a table that has one row for each key.
    private Key rowIn(Key table, Key bound) {
        return bound.compareTo(bucket.older().end()) >= 0
                ? table.end()
                : table.with(KeyText.within(bucket.older(), bound));
    }

    private Row asOlder(Row current) {
        long sequence = current.as(ObjectRecord.class).version().sequence();
        return new Row(ObjectRows.older(bucket, current.key().textAfter(bucket.objects()), sequence), current.value());
    }

    private boolean isLatest(String key, ObjectRecord record) {
        return requireNonNull(ObjectRows.latest(view, bucket, key))
                .record()
                .version()
                .equals(record.version());
    }
}
