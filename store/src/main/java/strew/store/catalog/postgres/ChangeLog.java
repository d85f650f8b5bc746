package strew.store.catalog.postgres;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import strew.store.catalog.Key;
import strew.store.catalog.Table;

/// The rows in which each recent transaction names what it changed, so that the other gateways keep the rest cached.
final class ChangeLog {
    /// How many transactions have a row.
    static final int KEPT = 256;

    private static final Key PREFIX = WriteLockRow.KEY.with("c");
    private static final int MOST_KEYS = 1024;
    private static final byte[] TOO_MANY = {0};

    private ChangeLog() {}

    /// Whether a key's changes are logged, so that it may be cached. The indexes of chunks are not: their rows are
    /// many, and a tenant could time a look-up to learn that another had just read the same block.
    static boolean covers(Key key) {
        return key.journalled()
                || Table.TALLY.holds(key)
                || Table.CONDEMNED.holds(key)
                || Table.LOCAL.holds(key)
                || Table.USAGE.holds(key);
    }

    static Key key(long transaction) {
        return PREFIX.withLong(transaction);
    }

    static long hash(Key key) {
        return Hashing.farmHashFingerprint64().hashBytes(key.bytes()).asLong();
    }

    static byte[] encode(Collection<Key> written) {
        List<Key> covered = written.stream().filter(ChangeLog::covers).toList();
        if (covered.size() > MOST_KEYS) {
            return TOO_MANY;
        }
        ByteBuffer hashes = ByteBuffer.allocate(covered.size() * Long.BYTES);
        covered.forEach(key -> hashes.putLong(hash(key)));
        return hashes.array();
    }

    /// Gives the hashes of what the transactions after `from` changed, up to `to`. False if `rows` does not tell all.
    static boolean replay(Map<Key, byte[]> rows, long from, long to, LongConsumer changed) {
        for (long transaction = from + 1; transaction <= to; transaction++) {
            byte[] row = rows.get(key(transaction));
            if (row == null || row.length % Long.BYTES != 0) {
                return false;
            }
            for (ByteBuffer hashes = ByteBuffer.wrap(row); hashes.hasRemaining(); ) {
                changed.accept(hashes.getLong());
            }
        }
        return true;
    }
}
