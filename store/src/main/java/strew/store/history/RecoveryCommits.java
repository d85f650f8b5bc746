package strew.store.history;

import java.util.function.Consumer;
import java.util.function.Function;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;

/// Commits a recovery's changes: to the journal, or only to its own catalog if it is read-only.
record RecoveryCommits(Ledger ledger, boolean readOnly) {
    <T> T call(Function<Transaction, T> work) {
        return readOnly ? ledger.commitLocally(work) : ledger.commitLocallyIfRoom(work);
    }

    void run(Consumer<Transaction> work) {
        var _ = call(transaction -> {
            work.accept(transaction);
            return true;
        });
    }
}
