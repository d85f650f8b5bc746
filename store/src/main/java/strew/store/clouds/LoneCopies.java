package strew.store.clouds;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;

/// What the other clouds say of one cloud's copy of a journal blob. That is all that can give a forgery away while the
/// journal still rests on a key that has been replaced.
public final class LoneCopies {
    private static final int MAX_BYTES = 64 << 20;

    private final String name;
    private final byte[] sealed;
    private final Map<Member, Map<String, Long>> others;

    /// `listings` has each cloud's blobs, with their lengths.
    public LoneCopies(String name, byte[] sealed, Member holder, Map<Member, Map<String, Long>> listings) {
        this.name = name;
        this.sealed = sealed;
        this.others = Maps.filterKeys(listings, member -> member != holder);
    }

    public Set<String> otherClouds() {
        return others.keySet().stream().map(Member::name).collect(Collectors.toSet());
    }

    /// Whether every other cloud is known to lack these bytes.
    public boolean isLone() {
        return others.entrySet().stream()
                .filter(listing -> listing.getValue().containsKey(name))
                .noneMatch(listing -> mayHold(listing.getKey()));
    }

    /// Whether the nearest blob up to this one's position that two other clouds list is under a newer key. Key ids
    /// never fall along the journal.
    public <P extends Comparable<P>> boolean followsNewerKey(Sealer sealer, Function<String, @Nullable P> positionOf) {
        P position = positionOf.apply(name);
        NavigableMap<P, String> shared = new TreeMap<>();
        others.values()
                .forEach(listing -> listing.keySet().forEach(blob -> {
                    P at = positionOf.apply(blob);
                    if (at != null
                            && others.values().stream()
                                            .filter(each -> each.containsKey(blob))
                                            .count()
                                    > 1) {
                        shared.putIfAbsent(at, blob);
                    }
                }));
        var nearest = position == null ? null : shared.floorEntry(position);
        return nearest != null
                && others.keySet().stream()
                        .anyMatch(member -> keyOf(member, nearest.getValue(), sealer) > Sealer.keyIdOf(sealed));
    }

    private boolean mayHold(Member member) {
        try {
            return Arrays.equals(member.await(cloud -> cloud.getWhole(name, sealed.length)), sealed);
        } catch (StoreException e) {
            return !Fanout.meansDamage(e.getCause());
        }
    }

    /// -1 unless the cloud gives a copy that opens.
    private static int keyOf(Member member, String blob, Sealer sealer) {
        try {
            byte[] copy = member.await(cloud -> cloud.getWhole(blob, MAX_BYTES));
            sealer.open(blob, copy);
            return Sealer.keyIdOf(copy);
        } catch (StoreException | BrokenSealException _) {
            return -1;
        }
    }
}
