package strew.store.catalog.postgres;

import com.google.common.collect.ImmutableList;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Snapshot;

/// A catalog's table, read through connections that no other lane can use up.
sealed class Lane extends SqlView implements Catalog permits PostgresCatalog {
    final Committer committer;
    private final Turn turn;

    // Two pools, since whoever holds a snapshot may also read the latest state.
    private final Connections statements;
    private final Connections snapshots;

    Lane(Database database, Committer committer, int forStatements, int forSnapshots) {
        super(committer.sql);
        this.turn = committer.turn;
        this.committer = committer;
        this.statements = new Connections(database.pool(forStatements, null, Map.of()));
        this.snapshots = new Connections(database.pool(
                forSnapshots,
                "TRANSACTION_REPEATABLE_READ",
                Map.of("idle_in_transaction_session_timeout", SqlSnapshot.IDLE_LIMIT)));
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
    public boolean wentBack() {
        return turn.wentBack();
    }

    @Override
    public void close() {
        snapshots.close();
        statements.close();
    }
}
