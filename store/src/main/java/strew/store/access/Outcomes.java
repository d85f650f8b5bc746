package strew.store.access;

import org.jspecify.annotations.Nullable;
import strew.store.access.ChangeProgress.Stage;
import strew.store.admin.Outcome;
import strew.store.admin.Outcome.State;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;

/// Works out open changes' outcomes from the catalog, and records them. Any gateway may do so, at any time.
final class Outcomes {
    private static final Outcome OVERTAKEN = new Outcome(State.FAILED, "A later change has taken its place.");
    private static final Outcome FORGOTTEN = new Outcome(State.INTERRUPTED, "The audit log no longer has its entry.");

    /// What to record, by what the catalog turns out to show.
    ///
    /// @param otherwise if it was not made, or if the catalog does not show it
    record Choices(Outcome ifReached, Outcome meanwhile, Outcome otherwise) {}

    private final Ledger ledger;
    private final ChangeProgress changeProgress;

    Outcomes(Ledger ledger, ChangeProgress changeProgress) {
        this.ledger = ledger;
        this.changeProgress = changeProgress;
    }

    /// Records an outcome that is certain.
    void close(long id, Outcome outcome) {
        ledger.commitChangeLocally(transaction -> {
            OpenChange open = OpenChange.find(transaction, id);
            if (open != null) {
                close(transaction, open, outcome);
            }
        });
    }

    /// Ends a change that can no longer come about, and marks any other as pending. Needs no cloud.
    Outcome review(long id, Choices choices) {
        return ledger.commitLocally(transaction -> {
            OpenChange open = OpenChange.find(transaction, id);
            if (open == null) {
                return recorded(transaction, id);
            }
            Stage stage = changeProgress.stage(transaction, open.goal(), open.committed());
            if (stage != Stage.REACHED && stage != Stage.UNDER_WAY) {
                return close(transaction, open, open.pending() ? OVERTAKEN : choices.otherwise());
            }
            if (!open.pending()) {
                open.awaiting(choices.ifReached()).store(transaction);
                AuditRows.setOutcome(transaction, id, choices.meanwhile());
            }
            return choices.meanwhile();
        });
    }

    /// Ends a pending change whose goal has been reached, once that is on the clouds. Gives null for any other.
    @Nullable
    Outcome confirm(long id) {
        OpenChange open = OpenChange.find(ledger.local(), id);
        if (open == null
                || open.ifReached() == null
                || changeProgress.stage(ledger.local(), open.goal(), open.committed()) != Stage.REACHED) {
            return null;
        }
        if (!ledger.readOnly()) { // All that a read-only gateway has came from the clouds.
            ledger.awaitWritable();
            ledger.flush();
        }
        Outcome done = Outcome.parse(open.ifReached());
        return ledger.commitLocally(transaction ->
                OpenChange.find(transaction, id) == null ? recorded(transaction, id) : close(transaction, open, done));
    }

    private static Outcome close(Transaction transaction, OpenChange open, Outcome outcome) {
        open.delete(transaction);
        AuditRows.setOutcome(transaction, open.id(), outcome);
        return outcome;
    }

    private static Outcome recorded(Transaction transaction, long id) {
        AuditRows.Stored entry = AuditRows.find(transaction, id);
        return entry == null || entry.outcome() == null ? FORGOTTEN : Outcome.parse(entry.outcome());
    }
}
