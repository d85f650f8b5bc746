package strew.gateway.monitor;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.config.AlertSettings;

/// Tells the log of each alert, and the webhook if there is one.
final class Herald implements Alerts.Listener, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Herald.class);

    private final @Nullable Webhook webhook;

    Herald(AlertSettings settings) {
        this.webhook = settings.webhook() == null
                ? null
                : new Webhook(settings.webhook(), Duration.ofSeconds(10), Duration.ofSeconds(2));
    }

    @Override
    public void changed(Alert alert, boolean firing) {
        if (firing) {
            log.warn("Alert {} is firing. {}", alert.name(), alert.message());
        } else {
            log.info("Alert {} is resolved. It was: {}", alert.name(), alert.message());
        }
        if (webhook != null) {
            webhook.send(alert, firing);
        }
    }

    /// Posts a test notice, and gives a sentence if that fails.
    Optional<String> test() {
        if (webhook == null) {
            return Optional.of("The server was started with no webhook in its [alerts] table.");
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
