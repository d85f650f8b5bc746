package strew.store.access;

import com.google.common.collect.Streams;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// A change whose entry in the audit log lacks its final outcome.
///
/// The change's own transaction sets `committed`. So wherever the catalog goes, by a restart or a recovery, the row
/// says whether the change went with it. That transaction needs the row, so deleting the row stops it for good.
///
/// @param ifReached the outcome to come, once the change has been reported as pending
@StoredRecord(version = 1)
record OpenChange(
        long id, Goal goal, boolean committed, @Nullable String ifReached) {
    private static final Key ALL = Table.SETTING.key().with("open-change/");

    static @Nullable OpenChange find(Lookup catalog, long id) {
        return catalog.read(ALL.withLong(id), OpenChange.class);
    }

    static List<OpenChange> all(View catalog) {
        return Streams.stream(catalog.rows(ALL))
                .map(row -> row.as(OpenChange.class))
                .toList();
    }

    boolean pending() {
        return ifReached != null;
    }

    OpenChange asCommitted() {
        return new OpenChange(id, goal, true, ifReached);
    }

    OpenChange awaiting(Outcome success) {
        return new OpenChange(id, goal, committed, success.toString());
    }

    void store(Transaction transaction) {
        transaction.put(ALL.withLong(id), this);
    }

    void delete(Transaction transaction) {
        transaction.delete(ALL.withLong(id));
    }
}
