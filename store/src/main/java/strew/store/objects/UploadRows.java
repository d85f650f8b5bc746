package strew.store.objects;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import java.util.stream.LongStream;
import strew.store.StoreException;
import strew.store.Upload;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;

/// Open uploads and their parts in the catalog.
public final class UploadRows {
    /// An upload.
    @StoredRecord(version = 1)
    record Open(String key, String id, long initiated, SortedMap<String, String> attributes) {
        Upload show() {
            return new Upload(key, id, Instant.ofEpochMilli(initiated), attributes);
        }
    }

    private UploadRows() {}

    /// The prefix of one key's uploads.
    static Key ofKey(BucketRecord bucket, String key) {
        return KeyText.exact(bucket.uploads(), key);
    }

    static Key parts(BucketRecord bucket, String id) {
        return bucket.parts().with(id);
    }

    static Open require(Lookup catalog, BucketRecord bucket, String key, String id) {
        Open upload = catalog.read(ofKey(bucket, key).with(id), Open.class);
        if (upload == null) {
            throw new StoreException(StoreException.Reason.NO_SUCH_UPLOAD, "The upload does not exist, or has ended.");
        }
        return upload;
    }

    static void remove(Transaction transaction, BucketRecord bucket, Open upload) {
        transaction.rows(parts(bucket, upload.id())).forEach(part -> {
            Usage.countPart(transaction, bucket, part.as(ObjectRecord.class), -1);
            transaction.delete(part.key());
        });
        transaction.delete(ofKey(bucket, upload.key()).with(upload.id()));
    }

    /// Aborts a bucket's uploads that `due` accepts. It is also told how long ago each was begun or last given a part.
    public static int abortAll(Namespace names, BucketRecord bucket, BiPredicate<Upload, Duration> due) {
        Ledger ledger = names.ledger();
        int aborted = 0;
        for (Row row : ledger.local().rows(bucket.uploads())) {
            Open upload = row.as(Open.class);
            AtomicBoolean removed = new AtomicBoolean();
            ledger.commitChangeLocally(transaction -> {
                List<Row> parts = transaction.rows(parts(bucket, upload.id()));
                Instant now = names.host().now();
                // Each on its own, since a date in the future would hide the parts that came after it.
                Duration idle = LongStream.concat(
                                LongStream.of(upload.initiated()),
                                parts.stream()
                                        .mapToLong(part ->
                                                part.as(ObjectRecord.class).modified()))
                        .mapToObj(date -> names.ages().of(upload.id(), Instant.ofEpochMilli(date), now))
                        .min(Comparator.naturalOrder())
                        .orElseThrow();
                removed.set(due.test(upload.show(), idle));
                if (removed.get()) {
                    remove(transaction, bucket, upload);
                }
            });
            aborted += removed.get() ? 1 : 0;
        }
        return aborted;
    }
}
