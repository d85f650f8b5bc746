package strew.store.admin;

import java.util.Locale;

/// How a change ended, or that it is pending. `detail` is a report or a reason, and may be empty.
public record Outcome(State state, String detail) {
    public static final Outcome DONE = new Outcome(State.DONE, "");

    /// Only `PENDING` is ever replaced by another.
    public enum State {
        DONE,
        /// It may yet take effect.
        PENDING,
        REFUSED,
        FAILED,
        CANCELLED,
        /// A job's gateway stopped before the job's end was recorded.
        INTERRUPTED
    }

    /// Reads what [#toString] wrote.
    public static Outcome parse(String text) {
        String[] parts = text.split(": ", 2);
        return new Outcome(State.valueOf(parts[0].toUpperCase(Locale.ROOT)), parts.length == 1 ? "" : parts[1]);
    }

    public boolean done() {
        return state == State.DONE;
    }

    public boolean pending() {
        return state == State.PENDING;
    }

    /// As the audit log shows it.
    @Override
    public String toString() {
        return state.name().toLowerCase(Locale.ROOT) + (detail.isEmpty() ? "" : ": " + detail);
    }
}
