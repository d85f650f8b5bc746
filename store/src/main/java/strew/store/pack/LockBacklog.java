package strew.store.pack;

import com.google.common.collect.Iterables;
import java.nio.ByteBuffer;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;

/// The blobs whose locks are shorter than their cloud's [LockState] says, the shortest first.
///
/// They arrived during a renewal with an earlier date, or their own renewal failed.
public final class LockBacklog {
    private static final Key ALL = Table.SETTING.key().with("locks/backlog/");

    /// One blob, and the date that its lock is known to reach.
    public record Entry(PackId pack, long lockedUntil) {}

    private LockBacklog() {}

    public static Iterable<Entry> of(View catalog, String cloud) {
        Key prefix = prefix(cloud);
        return Iterables.transform(catalog.rows(prefix), row -> {
            ByteBuffer rest = row.key().after(prefix);
            long date = rest.getLong();
            return new Entry(PackId.read(rest), date);
        });
    }

    public static void add(Transaction transaction, String cloud, Entry entry) {
        transaction.write(key(cloud, entry), new byte[0]);
    }

    public static void remove(Transaction transaction, String cloud, Entry entry) {
        transaction.delete(key(cloud, entry));
    }

    /// Call it in the transaction that records a blob as held.
    static void addIfShort(Transaction transaction, LockState state, String cloud, PackId pack, long lockedUntil) {
        LockState.OfCloud own = state.of(cloud);
        if (own != null && lockedUntil < own.target()) {
            add(transaction, cloud, new Entry(pack, lockedUntil));
        }
    }

    private static Key key(String cloud, Entry entry) {
        return prefix(cloud).withLong(entry.lockedUntil()).with(entry.pack().bytes());
    }

    private static Key prefix(String cloud) {
        return ALL.with(cloud).with(new byte[1]);
    }
}
