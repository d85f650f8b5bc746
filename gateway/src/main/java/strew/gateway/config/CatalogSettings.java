package strew.gateway.config;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.store.config.DatabaseConfig;

/// Reads the `[catalog]` table.
final class CatalogSettings {
    static final String TABLE = "catalog";

    private static final int MOST_CONNECTIONS = 1000;

    private CatalogSettings() {}

    /// Gives null for the embedded catalog.
    static @Nullable DatabaseConfig read(TomlTable table) {
        if (table.copy().isEmpty()) {
            return null;
        }
        if (!table.kind("type", Map.of("rocksdb", false, "postgresql", true))) {
            table.allow("type");
            return null;
        }
        table.allow("type", "url", "password", "connections");
        return new DatabaseConfig(
                table.required(
                        "url",
                        key -> table.value(
                                key,
                                "written like \"jdbc:postgresql://HOST:5432/DATABASE?user=USER\", with no password before the host, and & between parameters",
                                text -> Optional.of(text.strip())
                                        .filter(url -> url.matches("jdbc:postgresql:[^@?\\s]+(\\?.*)?"))
                                        // The database would read a misplaced password as part of a name, and echo it.
                                        .filter(url ->
                                                !url.matches("(?i).*[^&?]\\bpassword=.*|.*\\?.*\\?password=.*")))),
                table.text("password").orElse(null),
                table.integer("connections", DatabaseConfig.FEWEST_CONNECTIONS, MOST_CONNECTIONS)
                        .orElse(DatabaseConfig.USUAL_CONNECTIONS));
    }
}
