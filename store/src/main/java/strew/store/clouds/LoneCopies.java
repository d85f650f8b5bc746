package strew.store.clouds;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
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
        return count(listers, this::lacks, (_, no) -> no > 0) == listers.size();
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
        TrackedCloud.Call<Boolean> witnesses = backend -> keyOf(backend, blob, sealer) > Sealer.keyIdOf(sealed);
        return count(listers, witnesses, (yes, no) -> yes >= 2 || listers.size() - no < 2) >= 2;
    }

    /// How many clouds say yes, where a failure is a no. All are asked at once, and only until the counts of yes and
    /// no have `decided` the matter, so one that hangs causes a delay only if its answer is needed.
    private int count(
            List<TrackedCloud> clouds, TrackedCloud.Call<Boolean> question, BiPredicate<Integer, Integer> decided) {
        AtomicInteger yes = new AtomicInteger();
        AtomicInteger no = new AtomicInteger();
        Fanout.Call<Boolean> counted = (_, backend) -> {
            boolean answer = false;
            try {
                answer = question.run(backend);
                return answer;
            } finally {
                (answer ? yes : no).incrementAndGet();
            }
        };
        Fanout.all(host, clouds, counted, _ -> decided.test(yes.get(), no.get()), Duration.ZERO);
        return yes.get();
    }

    private Stream<TrackedCloud> listers(String blob) {
        return Maps.filterValues(others, listing -> listing.containsKey(blob)).keySet().stream();
    }

    private boolean lacks(Cloud backend) throws CloudException {
        try {
            return !Arrays.equals(backend.getWhole(name, sealed.length), sealed);
        } catch (CloudException e) {
            if (!Fanout.meansDamage(e)) {
                throw e;
            }
            return true;
        }
    }

    /// -1 if the cloud's copy does not open.
    private static int keyOf(Cloud backend, String blob, Sealer sealer) throws CloudException {
        try {
            byte[] copy = backend.getWhole(blob, MAX_BYTES);
            sealer.open(blob, copy);
            return Sealer.keyIdOf(copy);
        } catch (BrokenSealException _) {
            return -1;
        }
    }
}
