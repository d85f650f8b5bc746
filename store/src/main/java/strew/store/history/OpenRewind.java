package strew.store.history;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.View;
import strew.store.objects.BucketRecord;

/// A rewind that has begun to write a bucket, and has not ended. It does not go on by itself after a crash, since it
/// would then undo what clients have written meanwhile.
///
/// @param source the id of the bucket that it reads
@StoredRecord(version = 1)
public record OpenRewind(
        long source,
        String bucket,
        long at,
        String prefix,
        @Nullable String into) {
    static Key key(BucketRecord target) {
        return target.settings().with("rewind");
    }

    /// Whether a rewind from `source` made `target`, and was cut short.
    static boolean made(Lookup catalog, BucketRecord target, BucketRecord source) {
        OpenRewind open = catalog.read(key(target), OpenRewind.class);
        return open != null && open.source == source.id() && target.id() != source.id();
    }

    /// Whether a rewind that made this bucket may still bring in records of any pool.
    public static boolean isFilling(Lookup catalog, BucketRecord bucket) {
        OpenRewind open = catalog.read(key(bucket), OpenRewind.class);
        return open != null && open.source != bucket.id();
    }

    static List<String> warnings(View catalog) {
        List<String> warnings = new ArrayList<>();
        for (List<BucketRecord> buckets : Iterables.partition(BucketRecord.all(catalog), 500)) {
            for (byte[] row : catalog.getAll(Lists.transform(buckets, OpenRewind::key))) {
                if (row != null) {
                    warnings.add(Records.decode(row, OpenRewind.class).warning());
                }
            }
        }
        return warnings;
    }

    private String warning() {
        return "A rewind has not finished. Unless it is still running, repeat it: `strew rewind %s --at %s%s%s`."
                .formatted(
                        bucket,
                        Instant.ofEpochMilli(at),
                        prefix.isEmpty() ? "" : " --prefix '" + prefix.replace("'", "'\\''") + "'",
                        into == null ? "" : " --into " + into);
    }
}
