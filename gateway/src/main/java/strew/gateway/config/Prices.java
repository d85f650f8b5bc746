package strew.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudSpec;
import strew.cloud.StorageClass;
import strew.cloud.setup.Clouds;
import strew.store.admin.CloudPrices;
import strew.store.config.Tariff;

/// A dated table of what providers charge.
public record Prices(LocalDate date, String currency, List<Price> prices, List<Server> servers) {
    private static final int VERSION = 1;

    /// The price of a GiB that the download budget counts as a GiB.
    private static final double USUAL_EGRESS = 0.09;

    private static final Supplier<Prices> LIST_PRICES = Suppliers.memoize(() -> parseBuiltIn(false));

    /// One provider's class. `put` and `get` are for 1,000 requests, and `clouds` names the clouds that use this price.
    ///
    /// @param name the provider's, and then a colon and the class, unless that is the standard one
    /// @param retrieval what each GiB that is read costs beside its egress
    /// @param freeEgress how many times the stored bytes may be downloaded for nothing in a month
    /// @param leastStored what an account that holds less is billed for
    /// @param leastDays how long a blob is billed for, however soon it is deleted
    public record Price(
            String name,
            List<String> clouds,
            Tiers storage,
            Tiers egress,
            double put,
            double get,
            double retrieval,
            double freeEgress,
            long leastStored,
            int leastDays) {
        public double ofStoring(double bytes) {
            return storage.cost(Math.max(bytes, (double) leastStored));
        }

        public double ofDownloading(double bytes, double stored) {
            return egress.cost(Math.max(0, bytes - freeEgress * stored)) + ofRetrieving(bytes);
        }

        public double ofRetrieving(double bytes) {
            return retrieval * bytes / Tiers.GIB;
        }

        /// What upkeep goes by: the prices of one more byte in a store of a TiB.
        public Tariff tariff(@Nullable StorageClass dataClass) {
            double size = 0x1p40;
            return new Tariff(
                    dataClass,
                    (storage.cost(size + Tiers.GIB) - storage.cost(size)) / Tiers.GIB,
                    put / 1000,
                    (ofDownloading(size / 2 + Tiers.GIB, size) - ofDownloading(size / 2, size)) / Tiers.GIB,
                    1 + retrieval / USUAL_EGRESS);
        }
    }

    /// A machine for rent.
    public record Server(String name, long diskBytes, double monthly) {}

    /// The file's prices, and those of `base` that it does not replace. Prices in another currency are left out.
    public static Prices read(Path file, Prices base) throws IOException {
        Prices own = parse(file, Toml.read(file));
        List<Price> all = new ArrayList<>(own.prices());
        base.prices().stream()
                .filter(price -> own.currency().equals(base.currency())
                        && own.find(price.name()).isEmpty())
                .forEach(all::add);
        return new Prices(own.date(), own.currency(), all, own.servers().isEmpty() ? base.servers() : own.servers());
    }

    /// The same, but that these clouds have prices of their own.
    public Prices with(List<CloudPrices.Entered> entered) {
        Stream<Price> own = entered.stream()
                .map(price -> new Price(
                        "as entered",
                        List.of(price.cloud()),
                        Tiers.flat(price.rates().storage()),
                        Tiers.flat(price.rates().egress()),
                        price.rates().put(),
                        price.rates().get(),
                        0,
                        0,
                        0,
                        0));
        return new Prices(date, currency, Stream.concat(own, prices.stream()).toList(), servers);
    }

    /// The name of the price for a cloud's data.
    public static String nameOf(CloudSpec spec, @Nullable StorageClass dataClass) {
        return Clouds.providerOf(spec) + (dataClass != null && dataClass.cold() ? ":" + dataClass.name() : "");
    }

    private Optional<Price> find(String name) {
        return prices.stream()
                .filter(price -> price.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /// The prices of all the classes of this price's provider.
    public List<Price> classesOf(Price price) {
        return prices.stream()
                .filter(other -> providerIn(other.name()).equals(providerIn(price.name())))
                .toList();
    }

    private static String providerIn(String name) {
        return name.split(":", 2)[0];
    }

    /// As [#forCloud], but a class that has no price takes its provider's.
    public Price forStore(String cloud, String name) {
        return forCloud(cloud, find(name).isPresent() ? name : providerIn(name));
    }

    /// The price for what a cloud keeps outside its data's class.
    public Price standardFor(String cloud, String name) {
        return forCloud(cloud, find(providerIn(name)).isPresent() ? providerIn(name) : name);
    }

    /// The text of the table that comes with strew, or of the one that the CDStore paper used.
    public static String builtInText(boolean paper) throws IOException {
        return Resources.toString(
                Resources.getResource(Prices.class, paper ? "prices-2014.toml" : "prices.toml"), UTF_8);
    }

    public static Prices builtIn(boolean paper) {
        return paper ? parseBuiltIn(true) : LIST_PRICES.get();
    }

    private static Prices parseBuiltIn(boolean paper) {
        try {
            return parse(Path.of("prices.toml"), builtInText(paper));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /// The price that names the cloud, or else the one that is named `type`.
    ///
    /// @throws ConfigException if there is neither
    public Price forCloud(String cloud, String type) {
        return prices.stream()
                .filter(price -> price.clouds().contains(cloud))
                .findFirst()
                .or(() -> find(type))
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
        table.allow(
                "name",
                "class",
                "clouds",
                "storage",
                "egress",
                "put",
                "get",
                "retrieval",
                "free_egress",
                "min_stored",
                "min_days");
        return new Price(
                table.required("name", table::name)
                        + table.text("class").map(name -> ":" + name.strip()).orElse(""),
                table.texts("clouds").orElse(List.of()),
                Tiers.read(table, "storage"),
                Tiers.read(table, "egress"),
                table.number("put").orElse(0.0),
                table.number("get").orElse(0.0),
                table.number("retrieval").orElse(0.0),
                table.number("free_egress").orElse(0.0),
                table.size("min_stored", 0, 1L << 50).orElse(0L),
                table.integer("min_days", 0, 3650).orElse(0));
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
