package strew.gateway.monitor;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.admin.AlertLog;
import strew.store.admin.AlertLog.Notice;

/// Sends the notices that the store's [AlertLog] gives this gateway. An alert that cannot be entered there is announced
/// all the same, by each gateway that has it. Not thread-safe.
final class Announcer {
    private static final Logger log = LoggerFactory.getLogger(Announcer.class);

    /// Calls `then` once the notice is delivered or given up on.
    interface Sender {
        void send(Alert alert, boolean firing, Runnable then);
    }

    private final @Nullable Sender sender;
    private final Set<Notice> sent = new HashSet<>();
    private final Set<Notice> delivered = ConcurrentHashMap.newKeySet();
    private final Map<Alert.Id, Alert> toldAlone = new HashMap<>();
    private Set<Alert.Id> entered = Set.of();

    Announcer(@Nullable Sender sender) {
        this.sender = sender;
    }

    static Alert from(AlertLog.Alert alert) {
        return new Alert(alert.name(), alert.subject(), alert.message(), Instant.ofEpochMilli(alert.since()));
    }

    /// @param store null while there is none
    void update(@Nullable AlertLog store, List<Alert> firing) {
        Set<Alert.Id> ids = firing.stream().map(Alert::id).collect(Collectors.toSet());
        for (Alert alert : List.copyOf(toldAlone.values())) {
            if (!ids.contains(alert.id())) {
                toldAlone.remove(alert.id());
                send(alert, false, () -> {});
            }
        }
        List<Alert> shared = firing.stream()
                .filter(alert -> !toldAlone.containsKey(alert.id()))
                .toList();
        if (store == null || !report(store, shared)) {
            for (Alert alert : shared) {
                if (!entered.contains(alert.id())) {
                    toldAlone.put(alert.id(), alert);
                    send(alert, true, () -> {});
                }
            }
        }
    }

    /// Records the deliveries since the last update, if there are any, so that a restart does not repeat them.
    void settle(AlertLog store, List<Alert> firing) {
        if (!delivered.isEmpty()) {
            update(store, firing);
        }
    }

    private boolean report(AlertLog store, List<Alert> firing) {
        Set<Notice> done = Set.copyOf(delivered);
        List<Notice> due;
        try {
            due = store.report(firing.stream().map(Announcer::toLog).toList(), done, sender != null);
        } catch (StoreException e) {
            log.debug("The alerts cannot be entered in the store.", e);
            return false;
        }
        entered = firing.stream().map(Alert::id).collect(Collectors.toSet());
        delivered.removeAll(done);
        sent.removeAll(done);
        for (Notice notice : due) {
            if (sent.add(notice)) {
                send(from(notice.alert()), notice.firing(), () -> delivered.add(notice));
            }
        }
        return true;
    }

    private static AlertLog.Alert toLog(Alert alert) {
        return new AlertLog.Alert(
                alert.name(), alert.subject(), alert.message(), alert.since().toEpochMilli());
    }

    private void send(Alert alert, boolean firing, Runnable then) {
        if (sender != null) {
            sender.send(alert, firing, then);
        }
    }
}
