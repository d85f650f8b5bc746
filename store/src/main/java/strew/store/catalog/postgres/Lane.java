package strew.store.catalog.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;

/// A catalog's table, read through connections that no other lane can use up.
final class Lane extends SqlView implements Catalog {
    /// Rows as they were after that transaction.
    record Found(long transaction, List<Row> rows) {}

    private final Committer committer;
    private final WriteLockRow writeLock;

    // Two pools, since whoever holds a snapshot may also read the latest state.
    private final Connections statements;
    private final Connections snapshots;

    Lane(Database database, Committer committer, int forStatements, int forSnapshots) {
        super(committer.sql);
        this.writeLock = committer.writeLock;
        this.committer = committer;
        this.statements = new Connections(database.pool(forStatements, writeLock.disruptions));
        this.snapshots = new Connections(database.pool(forSnapshots, writeLock.disruptions));
    }

    @Override
    List<Row> run(Sql.Select select) {
        try {
            return lookUp(select).rows();
        } catch (SQLException e) {
            throw writeLock.disruptions.failure(e);
        }
    }

    Found lookUp(Sql.Select select) throws SQLException {
        long floor = writeLock.floor();
        Connection connection = statements.take();
        try {
            Sql.Answer answer = sql.lookUp(connection, select);
            return new Found(writeLock.check(answer.stamp(), floor).count(), answer.rows());
        } finally {
            statements.giveBack(connection);
        }
    }

    @Override
    public Snapshot snapshot() {
        return SqlSnapshot.take(sql, snapshots, writeLock);
    }

    @Override
    public boolean apply(Batch batch) {
        return committer.apply(batch);
    }

    @Override
    public void sync() {}

    @Override
    public boolean wentBack() {
        return writeLock.wentBack();
    }

    @Override
    public long swaps() {
        return writeLock.disruptions.swaps();
    }

    @Override
    public long disruptions() {
        return writeLock.disruptions.count();
    }

    @Override
    public void close() {
        snapshots.close();
        statements.close();
    }
}
