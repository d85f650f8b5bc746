package strew.store.clouds;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;

/// Compares one cloud's copy of a journal blob with the other clouds'. While part of the journal is still sealed under
/// a retired key, that is the only way to detect a forgery made with that key.
public final class LoneCopies {
    private static final int MAX_BYTES = 64 << 20;

    private final Host host;
    private final String name;
    private final byte[] sealed;
    private final Map<TrackedCloud, Map<String, Long>> others;

    /// `listings` has each cloud's blobs, with their lengths.
    public LoneCopies(
            Host host, String name, byte[] sealed, TrackedCloud holder, Map<TrackedCloud, Map<String, Long>> listings) {
        this.host = host;
        this.name = name;
        this.sealed = sealed;
        this.others = Maps.filterKeys(listings, cloud -> cloud != holder);
    }

    public Set<String> otherClouds() {
        return others.keySet().stream().map(TrackedCloud::name).collect(Collectors.toSet());
    }

    /// Whether every other cloud is known to lack these bytes.
    public boolean isLone() {
        List<TrackedCloud> listers = listers(name).toList();
        Set<String> lacking = ConcurrentHashMap.newKeySet();
        // All at once, so that one which hangs delays the answer only if it decides it.
        Fanout.first(
                host,
                listers,
                (cloud, backend) -> lacks(backend) && lacking.add(cloud.name()),
                answered -> !lacking.containsAll(answered));
        return lacking.size() == listers.size();
    }

    /// Whether two other clouds give the nearest earlier blob that two of them list under a newer key. Key ids never
    /// fall along the journal.
    public <P extends Comparable<P>> boolean followsNewerKey(
            Sealer sealer, Function<String, @Nullable P> positionOf, boolean samePositionCounts) {
        P position = positionOf.apply(name);
        NavigableMap<P, String> shared = new TreeMap<>();
        for (Map<String, Long> listing : others.values()) {
            for (String blob : listing.keySet()) {
                P at = listers(blob).count() > 1 ? positionOf.apply(blob) : null;
                if (at != null) {
                    shared.putIfAbsent(at, blob);
                }
            }
        }
        var nearest = position == null
                ? null
                : shared.headMap(position, samePositionCounts).lastEntry();
        if (nearest == null) {
            return false;
        }
        String blob = nearest.getValue();
        List<TrackedCloud> listers = listers(blob).filter(TrackedCloud::up).toList();
        Set<String> witnesses = ConcurrentHashMap.newKeySet();
        Fanout.first(
                host,
                listers,
                (cloud, backend) ->
                        keyOf(backend, blob, sealer) > Sealer.keyIdOf(sealed) && witnesses.add(cloud.name()),
                answered -> witnesses.size() >= 2
                        || listers.size() - Sets.difference(answered, witnesses).size() < 2);
        return witnesses.size() >= 2;
    }

    private Stream<TrackedCloud> listers(String blob) {
        return Maps.filterValues(others, listing -> listing.containsKey(blob)).keySet().stream();
    }

    private boolean lacks(Cloud backend) {
        try {
            return !Arrays.equals(backend.getWhole(name, sealed.length), sealed);
        } catch (CloudException e) {
            return Fanout.meansDamage(e);
        }
    }

    /// -1 unless the cloud gives a copy that opens.
    private static int keyOf(Cloud backend, String blob, Sealer sealer) {
        try {
            byte[] copy = backend.getWhole(blob, MAX_BYTES);
            sealer.open(blob, copy);
            return Sealer.keyIdOf(copy);
        } catch (CloudException | BrokenSealException _) {
            return -1;
        }
    }
}
