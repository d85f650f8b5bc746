package strew.store.catalog.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;

/// One transaction that only reads. It runs one statement at a time.
final class SqlSnapshot extends SqlView implements Snapshot {
    private static final Logger LOG = LoggerFactory.getLogger(SqlSnapshot.class);
    private static final Set<SqlSnapshot> OPEN = ConcurrentHashMap.newKeySet();

    static {
        // A job may work on one page of rows for hours.
        var _ = Executors.newSingleThreadScheduledExecutor(
                        Thread.ofPlatform().daemon().name("snapshot keeper").factory())
                .scheduleWithFixedDelay(() -> OPEN.forEach(SqlSnapshot::keepAlive), 1, 1, TimeUnit.MINUTES);
    }

    private final Connections pool;
    private final Disruptions disruptions;
    private final Connection connection;

    private SqlSnapshot(Sql sql, Connections pool, Disruptions disruptions) throws SQLException {
        super(sql);
        this.pool = pool;
        this.disruptions = disruptions;
        this.connection = pool.take();
    }

    static SqlSnapshot take(Sql sql, Connections pool, WriteLockRow writeLock) {
        long floor = writeLock.floor();
        SqlSnapshot snapshot;
        try {
            snapshot = new SqlSnapshot(sql, pool, writeLock.disruptions);
        } catch (SQLException e) {
            throw writeLock.disruptions.failure(e);
        }
        try {
            writeLock.check(snapshot.begin(), floor);
            return snapshot;
        } catch (RuntimeException e) {
            snapshot.close();
            throw e;
        }
    }

    private synchronized Sql.Stamp begin() {
        OPEN.add(this);
        return call(sql::beginSnapshot);
    }

    private void keepAlive() {
        try {
            var _ = get(WriteLockRow.KEY);
        } catch (StoreException e) {
            LOG.debug("Its user will find that this snapshot has ended.", e);
        }
    }

    @Override
    List<Row> run(Sql.Select select) {
        return call(select::run);
    }

    private synchronized <T> T call(Database.Call<T> call) {
        if (!OPEN.contains(this)) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, "The snapshot is closed.");
        }
        try {
            return call.run(connection);
        } catch (SQLException e) {
            throw disruptions.failure(e);
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (OPEN.remove(this)) {
                pool.giveBack(connection);
            }
        } catch (SQLException e) {
            disruptions.add();
            LOG.debug("A snapshot has ended with its connection.", e);
        }
    }
}
