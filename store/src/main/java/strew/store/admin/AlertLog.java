package strew.store.admin;

import java.util.Collection;
import java.util.List;

/// The alerts that fire on any of the store's gateways, so that one of them announces each, once. It outlasts a
/// restart.
public interface AlertLog {
    /// Its name and its subject identify it. `since` is in milliseconds.
    record Alert(String name, String subject, String message, long since) {}

    /// That an alert has begun to fire somewhere, or has ended everywhere.
    record Notice(Alert alert, boolean firing) {}

    /// Those that fired when they were last reported.
    List<Alert> standing();

    /// Records what fires on this gateway, and which notices it has dealt with.
    ///
    /// @param announces whether it can deliver notices
    /// @return those that it is to deliver, each again until it is among the `delivered`
    List<Notice> report(List<Alert> firing, Collection<Notice> delivered, boolean announces);
}
