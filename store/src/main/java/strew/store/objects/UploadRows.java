package strew.store.objects;

import java.time.Instant;
import java.util.SortedMap;
import strew.store.StoreException;
import strew.store.Upload;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Transaction;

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
}
