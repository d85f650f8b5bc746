package strew.store.catalog.postgres;

import java.sql.SQLException;
import strew.store.StoreException;

/// Counts the moments at which the table may have been swapped for one that lacks other gateways' writes.
///
/// [Turn] shows only the loss of what this gateway has seen.
final class Disruptions {
    private String incarnation;
    private volatile long count;

    Disruptions(String incarnation) {
        this.incarnation = incarnation;
    }

    long count() {
        return count;
    }

    synchronized void add() {
        count++;
    }

    synchronized void answeredBy(String answering) {
        if (!answering.equals(incarnation)) {
            incarnation = answering;
            add();
        }
    }

    /// Counts a failure, and puts it in the store's terms.
    StoreException failure(SQLException failure) {
        add();
        return Database.failure(failure);
    }
}
