package strew.store.catalog.postgres;

import com.google.common.collect.Lists;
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
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.View;

/// Applies one gateway's batches in order. Those that gather during a transaction share the next one.
///
/// It has a thread of its own, since an interrupted request would close the connection under all the others.
final class Committer implements AutoCloseable {
    private static final int MOST_WAITING = 10_000;
    private static final int KEYS_A_GROUP = 8192;
    private static final int ATTEMPTS = 20;
    private static final String SERIALIZATION_FAILURE = "40001";

    private record Waiting(Batch batch, CompletableFuture<Boolean> applied) {}

    final Sql sql;
    final WriteLockRow writeLock;

    private final HikariDataSource pool;
    private final BlockingQueue<Waiting> queue = new LinkedBlockingQueue<>(MOST_WAITING);
    private final Thread thread;
    private final SecureRandom random = new SecureRandom();
    private long writer = random.nextLong();
    private volatile boolean closed;

    Committer(Database database, Sql sql, WriteLockRow writeLock) {
        this.sql = sql;
        this.writeLock = writeLock;
        this.pool = database.pool(1, writeLock.disruptions);
        this.thread = Thread.ofPlatform().daemon().name("catalog committer").start(this::run);
    }

    boolean apply(Batch batch) {
        Waiting waiting = new Waiting(batch, new CompletableFuture<>());
        if (!queue.offer(waiting)) {
            throw new StoreException(StoreException.Reason.BUSY, "Too many changes are waiting for the database.");
        }
        if (closed) {
            failWaiting(closedError());
        }
        try {
            return waiting.applied().get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Reason.UNAVAILABLE, "The work was stopped.", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof StoreException known) {
                throw new StoreException(known.reason(), known.getMessage(), known);
            }
            throw new IllegalStateException(e);
        }
    }

    private void run() {
        try {
            while (!closed) {
                commit(nextGroup());
            }
        } catch (InterruptedException _) {
            failWaiting(closedError());
        }
    }

    /// A batch that counts rows begins a group, so that the table is all that it has to look at.
    private List<Waiting> nextGroup() throws InterruptedException {
        List<Waiting> group = new ArrayList<>(List.of(queue.take()));
        for (int keys = 0; ; ) {
            keys += group.getLast().batch().size() + 1;
            Waiting next = queue.peek();
            if (keys >= KEYS_A_GROUP || next == null || next.batch().countsRows() || !queue.remove(next)) {
                return group;
            }
            group.add(next);
        }
    }

    private void commit(List<Waiting> group) {
        try {
            List<Boolean> outcomes = persist(Lists.transform(group, Waiting::batch));
            for (int i = 0; i < group.size(); i++) {
                group.get(i).applied().complete(outcomes.get(i));
            }
        } catch (SQLException e) {
            StoreException failure = writeLock.disruptions.failure(e);
            group.forEach(waiting -> waiting.applied().completeExceptionally(failure));
            failWaiting(failure); // Otherwise each would wait for its own timeout.
        } catch (RuntimeException e) {
            group.forEach(waiting -> waiting.applied().completeExceptionally(e));
        }
    }

    private List<Boolean> persist(List<Batch> batches) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try (Connection connection = pool.getConnection()) {
                long floor = writeLock.floor();
                TransactionHistory next =
                        writeLock.check(sql.lockForWriting(connection), floor).then(writer);
                List<Boolean> outcomes = write(connection, batches, next);
                connection.commit();
                writeLock.saw(next);
                return outcomes;
            } catch (SQLException e) {
                // Others may have seen it commit. If it is then lost, no later one may stand in for it.
                writer = random.nextLong();
                if (attempt == ATTEMPTS || !SERIALIZATION_FAILURE.equals(e.getSQLState())) {
                    throw e;
                }
            }
        }
    }

    private List<Boolean> write(Connection connection, List<Batch> batches, TransactionHistory next)
            throws SQLException {
        Set<Key> reads = new HashSet<>();
        batches.forEach(batch -> reads.addAll(batch.reads()));
        Map<Key, byte[]> values =
                Sql.byKey(reads.isEmpty() ? List.of() : sql.get(reads).run(connection));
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
        kept.put(WriteLockRow.KEY, (raise ? next.raised() : next).encode());
        sql.delete(connection, Sets.difference(written, values.keySet()));
        sql.put(connection, kept);
        return outcomes;
    }

    private void failWaiting(StoreException failure) {
        for (Waiting waiting = queue.poll(); waiting != null; waiting = queue.poll()) {
            waiting.applied().completeExceptionally(failure);
        }
    }

    private static StoreException closedError() {
        return new StoreException(StoreException.Reason.UNAVAILABLE, "The store is closed.");
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        failWaiting(closedError());
        pool.close();
    }
}
