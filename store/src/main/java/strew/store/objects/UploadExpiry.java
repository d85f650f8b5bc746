package strew.store.objects;

import com.google.common.collect.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.stream.LongStream;
import strew.store.Upload;
import strew.store.catalog.Row;
import strew.store.journal.Ledger;
import strew.store.usage.Ages;

/// Aborts the multipart uploads that have been open, or idle, for too long.
public final class UploadExpiry {
    private final Ledger ledger;
    private final Ages ages;

    public UploadExpiry(Ledger ledger, Ages ages) {
        this.ledger = ledger;
        this.ages = ages;
    }

    /// Aborts every bucket's uploads that have been given no part for longer than `limit`. Zero means no limit.
    public long abortIdle(Duration limit) {
        long aborted = 0;
        if (limit.isPositive()) {
            for (BucketRecord bucket : BucketRecord.all(ledger.local())) {
                aborted += abort(bucket, (_, idle) -> idle.compareTo(limit) > 0);
            }
        }
        return aborted;
    }

    /// Gives how many there were.
    public long abortAll() {
        return Streams.stream(BucketRecord.all(ledger.local()))
                .mapToLong(bucket -> abort(bucket, (_, _) -> true))
                .sum();
    }

    /// Aborts a bucket's uploads that `due` accepts. It is also told how long ago each was begun or last given a part.
    int abort(BucketRecord bucket, BiPredicate<Upload, Duration> due) {
        int aborted = 0;
        for (Row row : ledger.local().rows(bucket.uploads())) {
            UploadRows.Open upload = row.as(UploadRows.Open.class);
            AtomicBoolean removed = new AtomicBoolean();
            ledger.commitChangeLocally(transaction -> {
                List<Row> parts = transaction.rows(UploadRows.parts(bucket, upload.id()));
                // Each on its own, since a date in the future would hide the parts that came after it.
                Duration idle = LongStream.concat(
                                LongStream.of(upload.initiated()),
                                parts.stream()
                                        .mapToLong(part ->
                                                part.as(ObjectRecord.class).modified()))
                        .mapToObj(date -> ages.of(upload.id(), Instant.ofEpochMilli(date)))
                        .min(Comparator.naturalOrder())
                        .orElseThrow();
                removed.set(due.test(upload.show(), idle));
                if (removed.get()) {
                    UploadRows.remove(transaction, bucket, upload);
                }
            });
            aborted += removed.get() ? 1 : 0;
        }
        return aborted;
    }
}
