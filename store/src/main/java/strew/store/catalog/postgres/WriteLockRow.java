package strew.store.catalog.postgres;

import strew.store.StoreException;
import strew.store.catalog.Key;

/// The row that every writer locks first. It holds the [TransactionHistory], so it also shows when a database has lost
/// transactions, as after a restore or a failover. Nothing that was read before then can be trusted.
final class WriteLockRow {
    static final Key KEY = new Key(new byte[1]);

    final Disruptions disruptions;

    private volatile TransactionHistory seen;
    private volatile boolean wentBack;

    WriteLockRow(Sql.Stamp first) {
        seen = TransactionHistory.decode(first.history());
        disruptions = new Disruptions(first.incarnation());
    }

    /// The least count that a statement which begins now may find.
    long floor() {
        if (wentBack) {
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE,
                    "The catalog's database may have lost changes that it had committed.");
        }
        return seen.count();
    }

    /// Reads the row. Fails, now and for good, if it lacks what was seen by a [#floor] from before it was read.
    TransactionHistory check(Sql.Stamp stamp, long floor) {
        disruptions.answeredBy(stamp.incarnation());
        byte[] value = stamp.history();
        TransactionHistory found = value == null ? TransactionHistory.EMPTY : TransactionHistory.decode(value);
        if (value == null || found.count() < floor) {
            wentBack = true;
        }
        saw(found);
        var _ = floor();
        return found;
    }

    /// Statements end in any order, so either history may be the earlier.
    synchronized void saw(TransactionHistory found) {
        TransactionHistory earlier = found.count() < seen.count() ? found : seen;
        seen = found.count() < seen.count() ? seen : found;
        if (!seen.includes(earlier)) {
            wentBack = true;
        }
    }

    boolean wentBack() {
        return wentBack;
    }
}
