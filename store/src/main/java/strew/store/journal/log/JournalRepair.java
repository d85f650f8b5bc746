package strew.store.journal.log;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import strew.cloud.BlobContent;
import strew.store.clouds.Fanout;
import strew.store.clouds.TrackedCloud;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Brings every reachable journal cloud up to one chain.
public final class JournalRepair {
    private static final int WIDTH = 4;

    /// How one blob stands: how many listed clouds lacked a good copy, how many still do, and who holds one now.
    public record Outcome(int damaged, int left, Set<String> holders) {}

    private final Host host;
    private final JournalClouds clouds;
    private final JournalListing listing;

    public JournalRepair(Host host, JournalClouds clouds, JournalListing listing) {
        this.host = host;
        this.clouds = clouds;
        this.listing = listing;
    }

    /// Checks each blob of the chain.
    ///
    /// @param deep reads every copy, where otherwise copies of equal length are trusted
    public List<Outcome> run(Chain chain, boolean deep, boolean repair) {
        List<Outcome> outcomes = new ArrayList<>();
        Prefetcher.forEach(
                host,
                chain.names(),
                WIDTH,
                name -> listing.weight(name) * listing.listings().size(),
                JournalListing.MOST_WEIGHT,
                name -> check(name, deep, repair),
                outcomes::add);
        return outcomes;
    }

    private Outcome check(String name, boolean deep, boolean repair) {
        List<TrackedCloud> all = List.copyOf(listing.listings().keySet());
        List<TrackedCloud> listed =
                all.stream().filter(cloud -> length(cloud, name) >= 0).toList();
        if (!deep && all.stream().map(cloud -> length(cloud, name)).distinct().count() == 1) {
            return new Outcome(0, 0, all.stream().map(TrackedCloud::name).collect(Collectors.toSet()));
        }
        Fanout.Call<byte[]> fetch = (_, backend) -> clouds.fetch(backend, name);
        // A scrub reports what this finds, and must not call a slow cloud's copy damaged.
        Fanout<byte[]> copies = deep ? clouds.askEvery(listed, fetch) : clouds.ask(listed, fetch);
        Set<String> holders = new HashSet<>(copies.answered());
        List<TrackedCloud> lacking =
                all.stream().filter(cloud -> !holders.contains(cloud.name())).toList();
        if (repair && !holders.isEmpty()) {
            BlobContent good =
                    BlobContent.of(copies.answers().values().iterator().next());
            holders.addAll(clouds.ask(lacking, (cloud, backend) -> cloud.put(backend, name, good))
                    .answered());
        }
        return new Outcome(lacking.size(), all.size() - holders.size(), holders);
    }

    private long length(TrackedCloud cloud, String name) {
        return requireNonNull(listing.listings().get(cloud)).getOrDefault(name, -1L);
    }
}
