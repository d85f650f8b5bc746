package strew.store.catalog.postgres;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.zaxxer.hikari.HikariDataSource;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;

/// Applies one gateway's batches in order, a group of them in each transaction. That takes two round trips: one locks
/// and reads, and the other writes and commits.
final class Committer implements AutoCloseable {
    private static final int ATTEMPTS = 20;
    private static final String SERIALIZATION_FAILURE = "40001";

    final Sql sql;
    final WriteLockRow writeLock;
    final RowCache cache;
    private final HikariDataSource pool;
    private final GroupQueue<Batch, Boolean> queue;
    private final SecureRandom random = new SecureRandom();
    private long writer = random.nextLong();

    Committer(Database database, Sql sql, WriteLockRow writeLock) {
        this.sql = sql;
        this.writeLock = writeLock;
        this.cache = new RowCache(writeLock);
        this.pool = database.pool(1, writeLock.disruptions);
        this.queue = new GroupQueue<>("catalog committer", writeLock.disruptions, new GroupQueue.Work<>() {
            @Override
            public List<Boolean> run(List<Batch> group) throws SQLException {
                return persist(group);
            }

            @Override
            public int keysIn(Batch batch) {
                return batch.size();
            }

            // So that the table is all that it has to look at.
            @Override
            public boolean beginsGroup(Batch batch) {
                return batch.countsRows();
            }
        });
    }

    boolean apply(Batch batch) {
        return queue.call(batch);
    }

    private List<Boolean> persist(List<Batch> batches) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = pool.getConnection()) {
                return commit(connection, batches);
            } catch (SQLException e) {
                // Others may have seen it commit. If it is then lost, no later one may stand in for it.
                writer = random.nextLong();
                if (attempt == ATTEMPTS || !SERIALIZATION_FAILURE.equals(e.getSQLState())) {
                    throw e;
                }
            }
        }
    }

    private List<Boolean> commit(Connection connection, List<Batch> batches) throws SQLException {
        Set<Key> reads = new HashSet<>();
        batches.forEach(batch -> reads.addAll(batch.reads()));
        long floor = writeLock.floor();
        RowCache.Asked asked = cache.ask();
        Sql.Answer locked = sql.lockAndRead(connection, sql.getWithChanges(reads, asked.count()));
        TransactionHistory before = writeLock.check(locked.stamp(), floor);
        Map<Key, byte[]> values = Sql.byKey(locked.rows());
        cache.learn(asked, before.count(), List.of(), values);
        View latest = new SqlView(sql) {
            @Override
            public byte @Nullable [] get(Key key) {
                return values.get(key);
            }

            @Override
            List<Row> run(Sql.Select select) {
                try {
                    return select.run(connection);
                } catch (SQLException e) {
                    throw writeLock.disruptions.failure(e);
                }
            }
        };
        List<Boolean> outcomes = new ArrayList<>();
        Set<Key> written = new HashSet<>();
        boolean raise = false;
        for (Batch batch : batches) {
            Map<Key, byte @Nullable []> writes = batch.resolve(latest);
            outcomes.add(writes != null);
            if (writes != null) {
                writes.forEach((key, value) -> values.compute(key, (_, _) -> value));
                written.addAll(writes.keySet());
                raise |= batch.raisesFormat();
            }
        }
        SortedMap<Key, byte[]> kept = new TreeMap<>(Maps.filterKeys(values, written::contains));
        TransactionHistory next = raise ? before.then(writer).raised() : before.then(writer);
        kept.put(WriteLockRow.KEY, next.encode());
        kept.put(ChangeLog.key(next.count()), ChangeLog.encode(written));
        Set<Key> deleted = new HashSet<>(Sets.difference(written, values.keySet()));
        deleted.add(ChangeLog.key(next.count() - ChangeLog.KEPT));
        sql.writeAndCommit(connection, deleted, kept);
        // The cache first, or requests would find it behind and ask the database.
        cache.committed(asked, before.count(), written, values);
        writeLock.saw(next);
        return outcomes;
    }

    @Override
    public void close() {
        queue.close();
        pool.close();
    }
}
