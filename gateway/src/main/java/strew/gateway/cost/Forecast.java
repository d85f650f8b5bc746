package strew.gateway.cost;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.gateway.config.Prices;
import strew.gateway.config.Prices.Price;
import strew.gateway.config.Prices.Server;
import strew.gateway.config.Units;

/// The cost of weekly backups in the steady state, when the full number of them is retained.
///
/// @param dedup the deduplication ratio: logical bytes to distinct bytes
/// @param clouds each one's price, by name. Each is billed on its own, also at the same provider
/// @param restoredBytes in a month
public record Forecast(long weeklyBytes, int weeks, double dedup, List<String> clouds, int k, long restoredBytes) {
    /// The case study in section 5.6 of the CDStore paper.
    public static final Forecast PAPER = new Forecast(16L << 40, 26, 10, List.of("s3", "s3", "s3", "s3"), 3, 0);

    private static final int MOST_CLOUDS = 64;

    /// Refuses a wrong input with a sentence for the user.
    public Forecast {
        checkArgument(weeklyBytes > 0 && weeks > 0, "The weekly size and the weeks must be above 0.");
        checkArgument((double) weeklyBytes * weeks <= 0x1p60, "The backups may come to 1 EiB at most.");
        checkArgument(dedup >= 1 && Double.isFinite(dedup), "The deduplication ratio must be 1 or more.");
        checkArgument(clouds.size() <= MOST_CLOUDS, "There may be %s clouds at most.", MOST_CLOUDS);
        checkArgument(k >= 1 && k <= clouds.size(), "k must be from 1 to the number of clouds, %s.", clouds.size());
    }

    /// Fails with a [ConfigException] if the prices lack a cloud, or a server that is large enough.
    public BillComparison at(Prices prices, Overhead design) {
        Map<String, Price> priced = new LinkedHashMap<>();
        clouds.forEach(name -> priced.put(Integer.toString(priced.size() + 1), prices.forCloud(name, name)));
        double logical = (double) weeklyBytes * weeks;
        double written = weeklyBytes * BillComparison.DAYS_A_MONTH / 7;
        double chunks = logical / design.chunk();
        double stored = chunks / dedup * (design.chunk() + design.tail()) / k + chunks * design.recipeEntry();

        List<String> notes = new ArrayList<>();
        double servers = 0;
        if (prices.servers().isEmpty()) {
            notes.add("The gateway's machine is not counted: the price table has no [[server]].");
        } else {
            long index = Math.round(chunks / dedup * design.indexEntry());
            Server server = prices.serverFor(index);
            int count = design.serverOnEachCloud() ? clouds.size() : 1;
            servers = count * server.monthly();
            notes.add(
                    "Servers: %d of %s, for an index of %s.".formatted(count, server.name(), Units.formatSize(index)));
        }
        return BillComparison.of(
                prices,
                null,
                Bill.of(spread(priced, stored, stored * written / logical), servers),
                BillComparison.onOneCloud(Load.inBlobs(logical, written, (double) restoredBytes), priced),
                Bill.of(spread(priced, logical / k, written / k), 0),
                null,
                null,
                notes);
    }

    /// A restore reads from the k clouds where that costs least.
    private List<Bill.Line> spread(Map<String, Price> priced, double stored, double uploaded) {
        double share = (double) restoredBytes / k;
        List<String> read = priced.entrySet().stream()
                .sorted(Comparator.comparingDouble(
                        cloud -> cloud.getValue().egress().cost(share)))
                .limit(k)
                .map(Map.Entry::getKey)
                .toList();
        return priced.entrySet().stream()
                .map(cloud -> Load.inBlobs(stored, uploaded, read.contains(cloud.getKey()) ? share : 0)
                        .at(cloud.getKey(), cloud.getValue()))
                .toList();
    }
}
