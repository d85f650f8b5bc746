package strew.store.catalog.postgres;

import java.sql.SQLException;
import strew.store.StoreException;

/// Counts the moments at which the table may have been swapped for one that lacks other gateways' writes.
///
/// [WriteLockRow] shows only the loss of what this gateway has seen.
final class Disruptions {
    private String incarnation;
    private volatile long count;
    private volatile long swaps;

    Disruptions(String incarnation) {
        this.incarnation = incarnation;
    }

    long count() {
        return count;
    }

    /// Those of them at which another server or table is known to have answered.
    long swaps() {
        return swaps;
    }

    /// An interrupt closes the thread's connection, and says nothing of the server.
    synchronized void add() {
        if (!Thread.currentThread().isInterrupted()) {
            count++;
        }
    }

    synchronized void answeredBy(String answering) {
        if (!answering.equals(incarnation)) {
            incarnation = answering;
            swaps++;
            count++;
        }
    }

    /// Counts a failure, and puts it in the store's terms.
    StoreException failure(SQLException failure) {
        add();
        return Database.failure(failure);
    }
}
