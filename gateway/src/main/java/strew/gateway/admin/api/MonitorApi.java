package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.monitor.Alert;
import strew.store.History.Summary;
import strew.store.StoreStatus;
import strew.store.usage.Sample;

/// Status, alerts, the history of sizes, and the bill.
public final class MonitorApi {
    public static final String STATUS = "/v1/status";
    public static final String ALERTS = "/v1/alerts";
    public static final String TEST_WEBHOOK = ALERTS + "/test";
    public static final String DISMISS = ALERTS + "/dismiss";
    public static final String HISTORY = "/v1/history";
    public static final String PRICES = "/v1/prices";
    public static final String PRICE = PRICES + "/{cloud}";
    public static final String COST = "/v1/cost";

    public record Status(
            @JsonUnwrapped StoreStatus store,
            long olderVersions,
            Summary history,
            @Nullable Instant lastScrub,
            @Nullable Instant lastExport,
            List<Alert> alerts) {}

    /// The alerts that fire now, and the risks that are not alerts.
    public record Alerts(List<Alert> alerts, List<String> warnings) {}

    /// An alert to end, by its name and subject.
    public record Dismissal(String name, @Nullable String subject) {}

    /// Whether the webhook accepted a test.
    public record Delivery(boolean delivered, @Nullable String problem) {}

    public record History(List<Sample> samples) {}

    private MonitorApi() {}
}
