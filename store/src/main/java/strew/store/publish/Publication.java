package strew.store.publish;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.journal.Ledger;

/// What this gateway last published of a bucket. It is not journalled: after a recovery all is published afresh.
///
/// @param time as of when it shows the bucket
/// @param stamp changes with anything that it shows, but for where the chunks are
/// @param allHaveStubs whether no chunk of data opens with its root alone. Version 1 lacks it
/// @param withLosses whether it shows some data as lost, which a repair may yet bring back. Version 1 lacks it
@StoredRecord(version = 2)
record Publication(
        long bucket,
        long time,
        String stamp,
        String head,
        List<String> blobs,
        Boolean allHaveStubs,
        Boolean withLosses) {
    private static final Key ALL = Table.PUBLISHED.key().with("h");
    private static final int MEMOS_A_TRANSACTION = 128;

    Publication {
        allHaveStubs = requireNonNullElse(allHaveStubs, false);
        withLosses = requireNonNullElse(withLosses, false);
    }

    static @Nullable Publication find(Lookup catalog, long bucketId) {
        return catalog.read(ALL.withLong(bucketId), Publication.class);
    }

    static List<Long> bucketIds(View catalog) {
        return Streams.stream(catalog.rows(ALL))
                .map(row -> row.key().after(ALL).getLong())
                .toList();
    }

    /// The prefix of what is remembered of a bucket's pages.
    static Key memos(long bucketId) {
        return Table.PUBLISHED.key().with("m").withLong(bucketId);
    }

    /// This one, while the clouds may hold either. It has the blobs of both, and is never up to date.
    Publication orPerhaps(Publication next) {
        List<String> both = Streams.concat(blobs.stream(), next.blobs.stream(), Stream.of(next.head))
                .distinct()
                .toList();
        return new Publication(
                bucket, time, "", head, both, allHaveStubs && next.allHaveStubs, withLosses || next.withLosses);
    }

    void store(Transaction transaction) {
        transaction.put(ALL.withLong(bucket), this);
    }

    static void forget(Ledger ledger, long bucketId) {
        for (List<Row> rows : Iterables.partition(ledger.local().rows(memos(bucketId)), MEMOS_A_TRANSACTION)) {
            ledger.commitChangeLocally(transaction -> rows.forEach(row -> transaction.delete(row.key())));
        }
        // Last, since the next refresh tries again while this row is there.
        ledger.commitChangeLocally(transaction -> transaction.delete(ALL.withLong(bucketId)));
    }
}
