package strew.gateway.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/// The price of a GiB, which changes with the amount. Each tier prices only the bytes that fall in it.
public record Tiers(List<Tier> tiers) {
    private static final Pattern TIER =
            Pattern.compile("(\\d{1,9}(?:\\.\\d+)?(?:E-\\d)?)(?:\\h+up\\h+to\\h+(.*[a-z]))?", Pattern.CASE_INSENSITIVE);
    static final double GIB = 1 << 30;

    /// `upTo` is cumulative: it counts from zero, not from the previous tier.
    public record Tier(double price, double upTo) {}

    public double cost(double bytes) {
        double cost = 0;
        double from = 0;
        for (Tier tier : tiers) {
            double to = Math.min(bytes, tier.upTo());
            cost += (to - from) / GIB * tier.price();
            from = to;
        }
        return cost;
    }

    static Tiers flat(double price) {
        return new Tiers(List.of(new Tier(price, Double.POSITIVE_INFINITY)));
    }

    static Tiers read(TomlTable table, String key) {
        JsonNode list = table.copy().path(key);
        if (!list.isArray()) {
            return flat(table.number(key).orElse(0.0));
        }
        List<Tier> tiers = new ArrayList<>();
        for (JsonNode element : list) {
            Tier tier = parse(element.asString(""))
                    .orElseThrow(() -> table.invalid(
                            key, "must have tier %d written like \"0.023 up to 50 TiB\"".formatted(tiers.size() + 1)));
            if (!tiers.isEmpty() && tier.upTo() <= tiers.getLast().upTo()) {
                throw table.invalid(key, "must have tiers that rise, each counted from the first byte");
            }
            tiers.add(tier);
        }
        if (tiers.isEmpty() || Double.isFinite(tiers.getLast().upTo())) {
            throw table.invalid(key, "must end with a price that has no \"up to\"");
        }
        return new Tiers(tiers);
    }

    private static Optional<Tier> parse(String text) {
        Matcher tier = TIER.matcher(text.strip());
        if (!tier.matches()) {
            return Optional.empty();
        }
        double price = Double.parseDouble(tier.group(1));
        return tier.group(2) == null
                ? Optional.of(new Tier(price, Double.POSITIVE_INFINITY))
                : Units.parseSize(tier.group(2)).map(upTo -> new Tier(price, (double) upTo));
    }
}
