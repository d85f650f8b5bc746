package strew.store.catalog.postgres;

import com.google.common.collect.ImmutableList;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Snapshot;

/// A catalog in one table. A batch that has applied is as durable as the database makes it.
public final class PostgresCatalog extends SqlView implements Catalog {
    private static final int URGENT_STATEMENTS = 2;
    private static final int URGENT_SNAPSHOTS = 3;

    private final Turn turn;
    private final Committer committer;

    // Two pools, since whoever holds a snapshot may also read the latest state.
    private final Connections statements;
    private final Connections snapshots;
    private final @Nullable PostgresCatalog urgent;

    /// Creates the table unless it exists.
    public static PostgresCatalog open(Database database, String table) {
        var sql = new Sql(table);
        createUnlessThere(database, sql);
        var turn = new Turn(History.decode(database.once(connection -> sql.get(connection, List.of(Turn.KEY)))
                .get(Turn.KEY)));
        var committer = new Committer(database, sql, turn);
        int rest = database.connections() - URGENT_STATEMENTS - URGENT_SNAPSHOTS - 1;
        var urgent = new PostgresCatalog(database, committer, URGENT_STATEMENTS, URGENT_SNAPSHOTS, null);
        return new PostgresCatalog(database, committer, rest / 3, rest - rest / 3, urgent);
    }

    private PostgresCatalog(
            Database database,
            Committer committer,
            int forStatements,
            int forSnapshots,
            @Nullable PostgresCatalog urgent) {
        super(committer.sql);
        this.turn = committer.turn;
        this.committer = committer;
        this.statements = new Connections(database.pool(forStatements, null, Map.of()));
        this.snapshots = new Connections(database.pool(
                forSnapshots,
                "TRANSACTION_REPEATABLE_READ",
                Map.of("idle_in_transaction_session_timeout", SqlSnapshot.IDLE_LIMIT)));
        this.urgent = urgent;
    }

    private static void createUnlessThere(Database database, Sql sql) {
        if (!database.has(sql.table())) {
            try {
                database.execute(sql.create());
            } catch (StoreException e) {
                if (!database.has(sql.table())) { // Or else another gateway was quicker.
                    throw e;
                }
            }
        }
    }

    @Override
    <T> T call(Database.Call<T> call) {
        try {
            Connection connection = statements.take();
            try {
                return call.run(connection);
            } finally {
                statements.giveBack(connection);
            }
        } catch (SQLException e) {
            throw Database.failure(e);
        }
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> keys) {
        if (keys.isEmpty()) {
            return List.of();
        }
        long floor = turn.floor();
        List<byte @Nullable []> values = super.getAll(
                ImmutableList.<Key>builder().addAll(keys).add(Turn.KEY).build());
        turn.check(values.removeLast(), floor);
        return values;
    }

    @Override
    public Snapshot snapshot() {
        return SqlSnapshot.take(sql, snapshots, turn);
    }

    @Override
    public boolean apply(Batch batch) {
        return committer.apply(batch);
    }

    @Override
    public void sync() {}

    @Override
    public Catalog urgent() {
        return urgent != null ? urgent : this;
    }

    @Override
    public boolean wentBack() {
        return turn.wentBack();
    }

    @Override
    public void close() {
        if (urgent != null) {
            committer.close();
            urgent.close();
        }
        snapshots.close();
        statements.close();
    }
}
