package strew.store.clouds;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import strew.store.StoreException;

/// Tells a forged journal blob by the other clouds' lack of it, for as long as its seal cannot: while the journal
/// still rests on a key that has been replaced.
public final class LoneCopies {
    private LoneCopies() {}

    /// Whether no other cloud has these bytes, and those that lack them are `conclusive`.
    ///
    /// @param listings each cloud's blobs, with their lengths
    public static boolean isLone(
            String name,
            byte[] sealed,
            Member holder,
            Map<Member, Map<String, Long>> listings,
            Predicate<Set<String>> conclusive) {
        Set<String> lacking = new HashSet<>();
        listings.keySet().forEach(member -> lacking.add(member.name()));
        lacking.remove(holder.name());
        if (!conclusive.test(lacking)) {
            return false;
        }
        return listings.entrySet().stream()
                .filter(listing ->
                        listing.getKey() != holder && listing.getValue().containsKey(name))
                .noneMatch(listing -> mayHold(listing.getKey(), name, sealed));
    }

    private static boolean mayHold(Member member, String name, byte[] sealed) {
        try {
            return Arrays.equals(member.await(cloud -> cloud.getWhole(name, sealed.length)), sealed);
        } catch (StoreException e) {
            return !Fanout.meansDamage(e.getCause());
        }
    }
}
