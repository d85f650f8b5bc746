package strew.store.access;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.admin.Outcome.State;
import strew.store.catalog.CommitHook;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;

/// A change that this gateway has begun, until the audit log has its final outcome.
final class AuditedChange implements AuditLog.Change, CommitHook {
    private static final Logger LOG = LoggerFactory.getLogger(AuditedChange.class);

    private final Ledger ledger;
    private final Outcomes outcomes;
    private final Goal goal;
    private final Runnable onEnded;
    private volatile AuditRows.@Nullable Stored entry;
    /// Whether its first commit may have reached the catalog.
    private boolean submitted;
    /// Why that commit is not known to be on the clouds.
    private @Nullable StoreException doubt;

    private volatile Outcomes.@Nullable Choices choices;
    private volatile @Nullable Outcome outcome;
    private volatile boolean recorded;

    AuditedChange(Ledger ledger, Outcomes outcomes, Goal goal, Runnable onEnded) {
        this.ledger = ledger;
        this.outcomes = outcomes;
        this.goal = goal;
        this.onEnded = onEnded;
    }

    /// Called inside the transaction that adds the entry, so that nobody sees an entry which no gateway claims.
    void claim(AuditRows.Stored added) {
        entry = added;
    }

    /// 0 until it has claimed an entry.
    long id() {
        AuditRows.Stored claimed = entry;
        return claimed == null ? 0 : claimed.id();
    }

    boolean recorded() {
        return recorded;
    }

    @Override
    public String reference() {
        return requireNonNull(entry).reference();
    }

    @Override
    public @Nullable Outcome outcome() {
        return outcome;
    }

    @Override
    public <T, X extends Throwable> T run(ScopedValue.CallableOp<T, X> work) throws X {
        return ChangeProgress.beginsWithCommit(goal)
                ? ScopedValue.where(CURRENT, this).call(work)
                : work.call();
    }

    @Override
    public <T> T around(Function<Transaction, T> work, Function<Function<Transaction, T>, T> commit) {
        if (submitted) {
            return commit.apply(work);
        }
        List<T> lastResult = new ArrayList<>();
        try {
            return commit.apply(transaction -> {
                lastResult.clear(); // An earlier attempt did not apply.
                T result = work.apply(transaction);
                OpenChange open = OpenChange.find(transaction, id());
                if (open == null) {
                    throw new StoreException(
                            StoreException.Reason.UNAVAILABLE, "The other gateways have given this one up.");
                }
                open.asCommitted().store(transaction);
                lastResult.add(result);
                return result;
            });
        } catch (StoreException e) {
            if (lastResult.isEmpty() || goal.kind() != Goal.Kind.TRANSACTION) {
                throw e;
            }
            doubt = e;
            return lastResult.getFirst();
        } finally {
            submitted = !lastResult.isEmpty();
        }
    }

    @Override
    public Outcome end(Outcome seen) {
        boolean certain = seen.done() ? doubt == null : !submitted && goal.kind() != Goal.Kind.REPLACE_CLOUD;
        String why = doubt != null
                ? doubt.getMessage()
                : seen.state() == State.CANCELLED ? "It was cancelled after it had begun." : seen.detail();
        Outcome now = certain ? seen : new Outcome(State.PENDING, why);
        try {
            if (certain) {
                outcomes.close(id(), seen);
            } else {
                choices = new Outcomes.Choices(
                        seen.done() ? seen : Outcome.DONE, now, doubt == null ? seen : new Outcome(State.FAILED, why));
                now = outcomes.review(id(), choices);
            }
            ledger.syncLocally();
            recorded = !now.pending();
            if (now.pending() && goal.kind() == Goal.Kind.TRANSACTION) {
                // Perhaps only the database's answer was lost.
                now = requireNonNullElse(outcomes.confirm(id()), now);
                recorded = !now.pending();
            } else if (now.done() && goal.kind() != Goal.Kind.TRANSACTION && goal.kind() != Goal.Kind.MAINTENANCE) {
                ledger.flush(); // A recovery could not tell a job's report from the catalog.
            }
        } catch (RuntimeException e) {
            LOG.debug("The outcome of change {} will be recorded later.", id(), e);
        }
        report(now);
        onEnded.run();
        return now;
    }

    /// Tries again to learn the outcome of a change that has ended, or to record it.
    void follow() {
        Outcome known = outcome;
        if (known == null || recorded) {
            return;
        }
        if (known.pending()) {
            Outcome now = outcomes.review(id(), requireNonNull(choices));
            now = now.pending() ? outcomes.confirm(id()) : now;
            if (now == null) {
                return;
            }
            report(now);
        } else {
            outcomes.close(id(), known);
        }
        recorded = true;
    }

    private void report(Outcome now) {
        LOG.info("{}", requireNonNull(entry).describe(now));
        outcome = now;
    }
}
