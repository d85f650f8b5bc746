package strew.gateway.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.Expiry;

/// The `[alerts]` table.
///
/// @param downFor how long a cloud or key source is down, or writes are refused, before it is an alert
/// @param debtAge how long a repair may be outstanding before it is an alert
/// @param minFreeDisk in bytes; 0 turns the alert off
/// @param expiryNotice how long before credentials expire the alert fires
/// @param webhook a secret, since anyone who has the URL can post to it
public record AlertSettings(
        Duration downFor,
        Duration debtAge,
        long minFreeDisk,
        Duration expiryNotice,
        @Nullable URI webhook) {
    static AlertSettings read(TomlTable table) {
        table.allow("down_for", "debt_age", "min_free_disk", "expiry_notice", "webhook");
        return new AlertSettings(
                table.duration("down_for").orElse(Duration.ofMinutes(5)),
                table.duration("debt_age").orElse(Duration.ofHours(6)),
                table.unless("min_free_disk", TomlTable.OFF, 0L, key -> table.size(key, 1 << 20, 1L << 60))
                        .orElse(1L << 30),
                table.duration("expiry_notice").orElse(Expiry.NOTICE),
                table.value("webhook", "an http:// or https:// URL with no user name", AlertSettings::url)
                        .orElse(null));
    }

    private static Optional<URI> url(String text) {
        try {
            return Optional.of(new URI(text.strip()))
                    .filter(url ->
                            "http".equalsIgnoreCase(url.getScheme()) || "https".equalsIgnoreCase(url.getScheme()))
                    .filter(url -> url.getHost() != null && url.getUserInfo() == null && url.getPort() <= 0xFFFF);
        } catch (URISyntaxException _) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return "the alert settings";
    }
}
