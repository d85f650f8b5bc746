package strew.store.pack;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.codec.Shares;
import strew.codec.dispersal.Scheme;

/// Guesses the right shares of a block that is damaged on more than n − k clouds, but in different places.
///
/// The code works byte by byte, so one more share than k shows where the damage is. Each such place is blamed on each
/// of those clouds in turn, and the block's own check decides.
final class ShareCorrection {
    private static final int SECTOR = 512;
    private static final int MOST_GUESSES = 1024;

    private record Place(int from, int to) {}

    private ShareCorrection() {}

    /// Each guess is k shares, by cloud, which begin at offset 0.
    ///
    /// @param buffers by cloud, with null for those that did not answer
    static Iterable<byte[] @Nullable []> guesses(Scheme scheme, byte[] @Nullable [] buffers, int offset, int length) {
        int k = scheme.threshold().k();
        List<Integer> clouds = IntStream.range(0, buffers.length)
                .filter(cloud -> buffers[cloud] != null)
                .limit(k + 1)
                .boxed()
                .toList();
        if (clouds.size() <= k) {
            return List.of();
        }
        byte[] @Nullable [] given = new byte[buffers.length][];
        clouds.forEach(cloud -> given[cloud] = Arrays.copyOfRange(buffers[cloud], offset, offset + length));
        Map<Integer, byte[]> byTheOthers = Maps.toMap(clouds, cloud -> {
            byte[] @Nullable [] others = given.clone();
            others[cloud] = null;
            return scheme.repair(new Shares(others, 0, length), cloud);
        });
        int last = clouds.getLast();
        List<Place> places = differences(requireNonNull(given[last]), requireNonNull(byTheOthers.get(last)));
        if (Math.pow(clouds.size(), places.size()) > MOST_GUESSES) {
            return List.of();
        }
        return Iterables.transform(Lists.cartesianProduct(Collections.nCopies(places.size(), clouds)), blamed -> {
            byte[] @Nullable [] guess = new byte[buffers.length][];
            clouds.forEach(cloud -> guess[cloud] = requireNonNull(given[cloud]).clone());
            for (int i = 0; i < places.size(); i++) {
                Place place = places.get(i);
                int cloud = blamed.get(i);
                System.arraycopy(
                        requireNonNull(byTheOthers.get(cloud)),
                        place.from(),
                        requireNonNull(guess[cloud]),
                        place.from(),
                        place.to() - place.from());
            }
            guess[last] = null;
            return guess;
        });
    }

    /// The runs of sectors that differ.
    private static List<Place> differences(byte[] one, byte[] other) {
        List<Place> places = new ArrayList<>();
        for (int from = 0; from < one.length; from += SECTOR) {
            int to = Math.min(one.length, from + SECTOR);
            if (!Arrays.equals(one, from, to, other, from, to)) {
                boolean goesOn = !places.isEmpty() && places.getLast().to() == from;
                places.add(new Place(goesOn ? places.removeLast().from() : from, to));
            }
        }
        return places;
    }
}
