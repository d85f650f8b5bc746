package strew.gateway.monitor;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.net.Proxies;
import strew.gateway.config.AlertSettings;
import strew.store.StoreException;
import strew.store.admin.AlertLog;
import strew.store.runtime.SystemHost;

/// Reports alerts to the log and the webhook. It outlives each [Monitor], so that an alert which fired before a gateway
/// was expelled from the store is resolved after it rejoins.
public final class AlertNotifier implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(AlertNotifier.class);

    private volatile AlertSettings settings;
    private final Alerts alerts;
    private volatile @Nullable Webhook webhook;
    private volatile @Nullable String absence;
    private volatile boolean muted;
    private Announcer announcer;
    private List<Alert> firing = List.of();

    public AlertNotifier(AlertSettings settings) {
        this.settings = settings;
        this.alerts = new Alerts(settings, AlertNotifier::tell);
        this.webhook = webhookOf(settings);
        this.announcer = announcerTo(webhook);
    }

    private static Announcer announcerTo(@Nullable Webhook webhook) {
        return new Announcer(webhook == null ? null : webhook::send);
    }

    private static @Nullable Webhook webhookOf(AlertSettings settings) {
        return settings.webhook() == null
                ? null
                : new Webhook(
                        settings.webhook(),
                        new SystemHost().name(),
                        Duration.ofSeconds(10),
                        Duration.ofSeconds(2),
                        Proxies.ofThisProcess());
    }

    /// A new webhook is told what no earlier one has been.
    public synchronized void use(AlertSettings others) {
        if (!Objects.equals(others.webhook(), settings.webhook())) {
            close();
            webhook = webhookOf(others);
            announcer = announcerTo(muted ? null : webhook);
        }
        settings = others;
        alerts.use(others);
    }

    /// Notes one more failure to join the store again.
    public synchronized void absent(String why) {
        String message = "This gateway cannot join its store, and serves nothing. " + why;
        absence = message;
        announcer.update(null, alerts.evaluateWithoutStore(Instant.now(), message));
    }

    /// Stops posting to the webhook. A read-only recovery has the real gateway's webhook, and must not send alerts to
    /// it.
    synchronized void mute() {
        muted = true;
        announcer = announcerTo(null);
    }

    public void joined() {
        absence = null;
    }

    /// Why the gateway cannot join, while that lasts. It may name hosts and paths.
    public Optional<String> absence() {
        return Optional.ofNullable(absence);
    }

    synchronized List<Alert> evaluate(Observation observation, AlertLog store) {
        boolean reachable = true;
        try {
            alerts.recall(Lists.transform(store.standing(), Announcer::from));
        } catch (StoreException e) {
            log.debug("The store's alerts cannot be read.", e);
            reachable = false;
        }
        firing = alerts.evaluate(observation);
        announcer.update(reachable ? store : null, firing);
        return firing;
    }

    /// Before a store is closed: takes in the jobs that have ended, and records the notices that have been delivered.
    synchronized void leave(List<JobSummary> jobs, AlertLog store) {
        alerts.note(jobs);
        announcer.settle(store, firing);
    }

    AlertSettings settings() {
        return settings;
    }

    private static void tell(Alert alert, boolean firing) {
        if (firing) {
            log.warn("Alert {} is firing. {}", alert.name(), alert.message());
        } else {
            log.info("Alert {} is resolved. It was: {}", alert.name(), alert.message());
        }
    }

    /// Posts a test notice, and gives a sentence if that fails.
    Optional<String> test() {
        if (webhook == null) {
            return Optional.of("The server runs with no webhook in its [alerts] table.");
        }
        if (muted) {
            return Optional.of("This gateway was recovered read-only, and sends nothing to the webhook.");
        }
        try {
            return webhook.test().map(why -> "The webhook did not take the test: " + why + ".");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return Optional.of("The server is stopping.");
        }
    }

    long dropped() {
        return webhook == null ? 0 : webhook.dropped();
    }

    @Override
    public void close() {
        if (webhook != null) {
            webhook.close();
        }
    }
}
