package strew.store.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.Progress;

/// The store's last hundred jobs, with their progress and their reports. Every gateway sees the same ones, and they
/// outlast a restart, but not a recovery.
public interface JobLog {
    int MOST_KEPT = 100;

    /// Who starts a scheduled scrub or collection.
    String SCHEDULE = "schedule";

    /// Who starts a repair that nobody has asked for.
    String AUTOMATIC = "automatic";

    Outcome INTERRUPTED = new Outcome(Outcome.State.INTERRUPTED, "It was interrupted when its gateway stopped.");

    /// The list of the objects that a scrub has found lost.
    String LOST = "lost";

    /// A total of 0 means unknown.
    record Step(String name, long done, long total) {}

    /// One job. Its times are in milliseconds, and `request` and `report` are JSON.
    ///
    /// @param reference of its entry in the audit log, if someone asked for it
    /// @param estimate the bytes that its steps so far expect to fetch from remote clouds, if any has said
    /// @param report the whole one of a job that is done, or else what it had found
    /// @param outcome null while it runs
    /// @param ended null too if its gateway stopped before recording that
    record Entry(
            String id,
            String by,
            String request,
            @Nullable String reference,
            long started,
            Step step,
            @Nullable Long estimate,
            @Nullable String report,
            @Nullable Outcome outcome,
            @Nullable Long ended) {
        public Entry endedAs(Outcome how, @Nullable Long when) {
            return new Entry(id, by, request, reference, started, step, estimate, report, how, when);
        }
    }

    /// A job that runs on this gateway. Its progress reaches the others within a second or so.
    interface Run extends Progress {
        String id();

        /// Whether any gateway has been asked to cancel it. Its next step then throws.
        boolean cancelled();

        /// Adds to one of the job's lists. Past 64 MiB of JSON in all, items are left out.
        void add(String list, Object item);

        /// Never fails: what cannot be recorded now is recorded later.
        void end(Outcome outcome, @Nullable Object report);
    }

    /// Enters a job that someone has asked for.
    ///
    /// @param cancel is called when it is cancelled, to cut short the wait that it is in
    Run begin(String by, String request, String reference, Runnable cancel);

    /// The newest first. While the catalog cannot be read, only this gateway's.
    List<Entry> list();

    /// Fails with `NOT_FOUND` if there is no such job.
    Entry get(String id);

    void cancel(String id);

    /// The JSON of up to `max` of a list's items, after the first `from`.
    List<String> items(String id, String list, long from, int max);
}
