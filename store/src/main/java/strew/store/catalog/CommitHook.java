package strew.store.catalog;

import java.util.function.Function;

/// Wraps the commits that one thread makes, so that the audit log can take part in a change's own transaction.
public interface CommitHook {
    ScopedValue<CommitHook> CURRENT = ScopedValue.newInstance();

    /// Has `commit` run `work`, or a transaction that includes it.
    <T> T around(Function<Transaction, T> work, Function<Function<Transaction, T>, T> commit);

    /// Commits through this thread's hook, if it has one.
    static <T> T run(Function<Transaction, T> work, Function<Function<Transaction, T>, T> commit) {
        return CURRENT.isBound() ? CURRENT.get().around(work, commit) : commit.apply(work);
    }
}
