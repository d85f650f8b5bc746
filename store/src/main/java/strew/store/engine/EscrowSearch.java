package strew.store.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobInfo;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.clouds.Listings;
import strew.store.config.CloudConfig;
import strew.store.engine.CloudProbes.Answer;
import strew.store.keys.Escrow;
import strew.store.keys.RecoveryKey;

/// Works out the recovery keys that are in escrow.
///
/// A share states its own threshold, so one cloud could offer a whole key. A key therefore counts only once as many
/// clouds hold shares of it as the configuration's threshold.
final class EscrowSearch {
    private static final int MAX_NAMES = 32;

    private final CloudProbes probes;
    private final List<CloudConfig> clouds;
    private final int threshold;
    private final Map<String, Answer<List<String>>> listings = new LinkedHashMap<>();
    /// By the blob's name, and then by cloud.
    private final Table<String, String, Answer<byte[]>> shares = TreeBasedTable.create();
    private final Map<String, RecoveryKey> joined = new TreeMap<>();
    private final Map<String, Integer> sharesTried = new TreeMap<>();

    EscrowSearch(CloudProbes probes, List<CloudConfig> clouds, int threshold) {
        this.probes = probes;
        this.clouds = clouds;
        this.threshold = threshold;
        clouds.forEach(cloud -> listings.put(cloud.name(), probes.ask(cloud, EscrowSearch::list)));
    }

    private static List<String> list(Cloud cloud) throws CloudException {
        return Listings.all(cloud, Escrow.PREFIX).stream()
                .map(BlobInfo::name)
                .filter(name -> Escrow.keyIdOf(name) != null)
                .limit(MAX_NAMES)
                .toList();
    }

    /// Asks for what the answers so far call for, and gives the keys that they add up to.
    List<RecoveryKey> advance() {
        for (Answer<List<String>> listing : listings.values()) {
            Objects.requireNonNullElse(listing.value(), List.<String>of()).forEach(this::askEveryCloud);
        }
        for (String name : shares.rowKeySet()) {
            String id = requireNonNull(Escrow.keyIdOf(name));
            if (!joined.containsKey(id) && holders(id).size() >= threshold) {
                List<byte[]> blobs = List.copyOf(goodShares(name).values());
                if (!Objects.equals(sharesTried.put(name, blobs.size()), blobs.size())) {
                    joined.compute(id, (_, _) -> Escrow.join(name, blobs));
                }
            }
        }
        return List.copyOf(joined.values());
    }

    /// By name, since a cloud whose listing is flooded may hold its share all the same.
    private void askEveryCloud(String name) {
        if (!shares.containsRow(name)) {
            for (CloudConfig cloud : clouds) {
                shares.put(name, cloud.name(), probes.ask(cloud, place -> place.getWhole(name, Escrow.BLOB_BYTES)));
            }
        }
    }

    private Map<String, byte[]> goodShares(String name) {
        Map<String, byte[]> good = new TreeMap<>();
        shares.row(name).forEach((cloud, answer) -> {
            byte[] blob = answer.value();
            if (blob != null && Escrow.wellFormed(blob)) {
                good.put(cloud, blob);
            }
        });
        return good;
    }

    /// The clouds with a share of one key. It has several sets of shares while the clouds or the threshold change.
    private Set<String> holders(String keyId) {
        Set<String> holders = new TreeSet<>();
        shares.rowKeySet().stream()
                .filter(name -> keyId.equals(Escrow.keyIdOf(name)))
                .forEach(name -> holders.addAll(goodShares(name).keySet()));
        return holders;
    }

    /// Sentences that say why no key came together. They name only the clouds that lack what most others have.
    List<String> explain() {
        Set<String> holders = shares.rowKeySet().stream()
                .map(name -> holders(requireNonNull(Escrow.keyIdOf(name))))
                .max(Comparator.comparingInt(Set::size))
                .orElse(Set.of());
        Map<String, String> outages = new LinkedHashMap<>();
        Maps.filterKeys(listings, cloud -> !holders.contains(cloud)).forEach((cloud, listing) -> {
            outages.compute(cloud, (_, _) -> outageOf(cloud, listing));
        });
        List<String> lacking = listings.keySet().stream()
                .filter(cloud -> !holders.contains(cloud) && !outages.containsKey(cloud))
                .toList();
        List<String> sentences = new ArrayList<>();
        if (holders.size() <= lacking.size() || holders.size() < 2) {
            sentences.add(
                    "The clouds that answer do not hold the recovery key in escrow: give it with --recovery-key.");
        } else {
            sentences.add(
                    ("The recovery key in escrow takes good shares from %d clouds, and those of %s are not enough:"
                                    + " bring more clouds back, or give the key with --recovery-key.")
                            .formatted(threshold, String.join(", ", holders)));
            lacking.forEach(cloud -> sentences.add("Cloud %s has lost its share.".formatted(cloud)));
        }
        outages.forEach((cloud, outage) -> sentences.add("Cloud %s: %s".formatted(cloud, outage)));
        return sentences;
    }

    private @Nullable String outageOf(String cloud, Answer<?> listing) {
        return Stream.concat(Stream.of(listing), shares.column(cloud).values().stream())
                .map(Answer::outage)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }
}
