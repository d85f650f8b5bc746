package strew.store.cluster;

import java.util.List;
import java.util.Map;
import strew.store.StoreException;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// What one gateway tells the others. Only it writes this row, and always whole, so a write that was lost or whose
/// outcome is unknown is put right by the next.
///
/// @param layout sums up the part of its configuration that all must share
/// @param key the id of its recovery key, or "" while it opens the store
/// @param beat rises with every write
/// @param able whether it reaches enough clouds to ship the journal
/// @param questions the topics that it wants answers on, by number
/// @param nudges how often it has nudged about each topic
@StoredRecord(version = 1)
record Presence(
        long id,
        String name,
        String layout,
        String key,
        long beat,
        boolean able,
        List<Cluster.Role> roles,
        Map<Long, String> questions,
        Map<String, Long> nudges) {
    private static final Key ALL = Table.GATEWAY.key().with("p");
    private static final Key MEMBERS = Table.GATEWAY.key().with("m");
    private static final int MOST = 256;

    /// A row that does not change while the gateway is a member, so that its batches can depend on it.
    static Key member(long id) {
        return MEMBERS.withLong(id);
    }

    static Key key(long id) {
        return ALL.withLong(id);
    }

    static List<Presence> all(View catalog) {
        return decode(catalog.scan(ALL, ALL.end(), MOST));
    }

    /// The transaction applies only while none of them changes, and none is added.
    static List<Presence> all(Transaction transaction) {
        return decode(transaction.rows(ALL));
    }

    static void requireRoom(List<Presence> present) {
        if (present.size() >= MOST) {
            throw StoreException.refused("A store may have %d gateways at most.", MOST);
        }
    }

    static void remove(Transaction transaction, long id) {
        transaction.delete(member(id));
        transaction.delete(key(id));
        transaction.rows(ClusterQueries.answersTo(id)).forEach(row -> transaction.delete(row.key()));
    }

    private static List<Presence> decode(List<Row> rows) {
        return rows.stream().map(row -> row.as(Presence.class)).toList();
    }
}
