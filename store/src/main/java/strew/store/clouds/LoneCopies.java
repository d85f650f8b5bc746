package strew.store.clouds;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;

/// Compares one cloud's copy of a journal blob with the other clouds'. While part of the journal is still sealed under
/// a retired key, that is the only way to detect a forgery made with that key.
public final class LoneCopies {
    private static final int MAX_BYTES = 64 << 20;

    private final String name;
    private final byte[] sealed;
    private final Map<TrackedCloud, Map<String, Long>> others;

    /// `listings` has each cloud's blobs, with their lengths.
    public LoneCopies(String name, byte[] sealed, TrackedCloud holder, Map<TrackedCloud, Map<String, Long>> listings) {
        this.name = name;
        this.sealed = sealed;
        this.others = Maps.filterKeys(listings, cloud -> cloud != holder);
    }

    public Set<String> otherClouds() {
        return others.keySet().stream().map(TrackedCloud::name).collect(Collectors.toSet());
    }

    /// Whether every other cloud is known to lack these bytes.
    public boolean isLone() {
        return listers(name).noneMatch(this::mayHold);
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
        long witnesses = listers(nearest.getValue())
                .filter(cloud -> keyOf(cloud, nearest.getValue(), sealer) > Sealer.keyIdOf(sealed))
                .limit(2)
                .count();
        return witnesses == 2;
    }

    private Stream<TrackedCloud> listers(String blob) {
        return Maps.filterValues(others, listing -> listing.containsKey(blob)).keySet().stream();
    }

    private boolean mayHold(TrackedCloud cloud) {
        try {
            return Arrays.equals(cloud.await(backend -> backend.getWhole(name, sealed.length)), sealed);
        } catch (StoreException e) {
            return !Fanout.meansDamage(e.getCause());
        }
    }

    /// -1 unless the cloud gives a copy that opens.
    private static int keyOf(TrackedCloud cloud, String blob, Sealer sealer) {
        try {
            byte[] copy = cloud.await(backend -> backend.getWhole(blob, MAX_BYTES));
            sealer.open(blob, copy);
            return Sealer.keyIdOf(copy);
        } catch (StoreException | BrokenSealException _) {
            return -1;
        }
    }
}
