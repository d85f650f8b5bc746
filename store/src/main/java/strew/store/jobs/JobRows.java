package strew.store.jobs;

import com.google.common.collect.Streams;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.admin.JobLog;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.View;

/// The job log's rows. They are not journalled, since they name buckets and objects that a purge must be able to erase.
final class JobRows {
    static final int ITEMS_A_ROW = 100;

    private static final Key ENTRIES = Table.JOB.key().with("e");
    private static final Key CANCELLATIONS = Table.JOB.key().with("c");
    private static final Key LISTS = Table.JOB.key().with("l");

    /// @param gateway the id of the one that runs it
    /// @param lists how many items each of its lists has
    @StoredRecord(version = 1)
    record Stored(long gateway, JobLog.Entry entry, Map<String, Long> lists, long listBytes) {}

    @StoredRecord(version = 1)
    record Items(List<String> items) {}

    private JobRows() {}

    /// The newest first.
    static List<Stored> all(View catalog) {
        return Streams.stream(catalog.rows(ENTRIES))
                .map(row -> row.as(Stored.class))
                .sorted(Comparator.comparingLong((Stored job) -> job.entry().started())
                        .reversed())
                .toList();
    }

    static @Nullable Stored find(Lookup catalog, String id) {
        return catalog.read(ENTRIES.with(id), Stored.class);
    }

    static void store(Batch batch, Stored job) {
        batch.write(ENTRIES.with(job.entry().id()), Records.encode(job));
    }

    static Key cancellation(String id) {
        return CANCELLATIONS.with(id);
    }

    /// The row that holds a list's item of this number.
    static Key itemsAt(String id, String list, long number) {
        return LISTS.with(id + "/" + list + "/").withLong(number / ITEMS_A_ROW);
    }

    static Batch removal(Stored job) {
        String id = job.entry().id();
        Batch batch = new Batch().write(ENTRIES.with(id), null).write(cancellation(id), null);
        job.lists().forEach((list, count) -> {
            for (long number = 0; number < count; number += ITEMS_A_ROW) {
                batch.write(itemsAt(id, list, number), null);
            }
        });
        return batch;
    }
}
