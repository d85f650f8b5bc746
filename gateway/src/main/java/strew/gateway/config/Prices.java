package strew.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// A dated table of what providers charge.
public record Prices(LocalDate date, String currency, List<Price> prices, List<Server> servers) {
    private static final int VERSION = 1;

    /// One provider. `put` and `get` are for 1,000 requests, and `clouds` names the clouds that use this price.
    public record Price(String name, List<String> clouds, Tiers storage, Tiers egress, double put, double get) {}

    /// A machine for rent.
    public record Server(String name, long diskBytes, double monthly) {}

    public static Prices read(Path file) throws IOException {
        return parse(file, Toml.read(file));
    }

    /// The text of the table that comes with strew, or of the one that the CDStore paper used.
    public static String builtInText(boolean paper) throws IOException {
        return Resources.toString(
                Resources.getResource(Prices.class, paper ? "prices-2014.toml" : "prices.toml"), UTF_8);
    }

    public static Prices builtIn(boolean paper) throws IOException {
        return parse(Path.of("prices.toml"), builtInText(paper));
    }

    /// The price that names the cloud, or else the one that is named `type`.
    ///
    /// @throws ConfigException if there is neither
    public Price forCloud(String cloud, String type) {
        return prices.stream()
                .filter(price -> price.clouds().contains(cloud))
                .findFirst()
                .or(() -> prices.stream()
                        .filter(price -> price.name().equals(type))
                        .findFirst())
                .orElseThrow(() -> new ConfigException("The price table has no [[price]] named \"%s\", only %s."
                        .formatted(
                                type,
                                String.join(
                                        ", ", prices.stream().map(Price::name).toList()))));
    }

    /// The cheapest that holds an index of this size.
    ///
    /// @throws ConfigException if none does
    public Server serverFor(long index) {
        return servers.stream()
                .filter(server -> server.diskBytes() >= index)
                .min(Comparator.comparingDouble(Server::monthly))
                .orElseThrow(() -> new ConfigException(
                        "No [[server]] in the price table holds an index of %s.".formatted(Units.formatSize(index))));
    }

    static Prices parse(Path file, String text) {
        var root = new TomlTable(file, Map.of(), Toml.parse(file, text));
        if (root.integer("version").orElse(VERSION) != VERSION) {
            throw root.invalid("version", "is not %d, the only one that this strew reads".formatted(VERSION));
        }
        root.allow("version", "date", "currency", "price", "server");
        List<Price> prices = new ArrayList<>();
        Set<String> names = new HashSet<>();
        Set<String> clouds = new HashSet<>();
        for (TomlTable table : root.tables("price")) {
            Price price = price(table);
            if (!names.add(price.name())) {
                throw table.invalid("name", "is the name of an earlier price; give each its own");
            }
            if (!price.clouds().stream().allMatch(clouds::add)) {
                throw table.invalid("clouds", "names a cloud that already has a price");
            }
            prices.add(price);
        }
        return new Prices(
                root.required("date", key -> root.value(key, "a date, written like \"2026-09-20\"", Prices::date)),
                root.name("currency").orElse("USD"),
                prices,
                root.tablesIfAny("server").stream().map(Prices::server).toList());
    }

    private static Price price(TomlTable table) {
        table.allow("name", "clouds", "storage", "egress", "put", "get");
        return new Price(
                table.required("name", table::name),
                table.texts("clouds").orElse(List.of()),
                Tiers.read(table, "storage"),
                Tiers.read(table, "egress"),
                table.number("put").orElse(0.0),
                table.number("get").orElse(0.0));
    }

    private static Server server(TomlTable table) {
        table.allow("name", "disk", "monthly");
        return new Server(
                table.required("name", table::name),
                table.required("disk", key -> table.size(key, 1 << 30, 1L << 50)),
                table.required("monthly", table::number));
    }

    private static Optional<LocalDate> date(String text) {
        try {
            return Optional.of(LocalDate.parse(text.strip()));
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }
}
