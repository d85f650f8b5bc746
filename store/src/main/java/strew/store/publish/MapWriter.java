package strew.store.publish;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import strew.store.StoreException;
import strew.store.content.Content;
import strew.store.jobs.Plant;
import strew.store.pack.ChunkIndex;
import strew.store.pack.Copy;
import strew.store.pack.PackId;
import strew.store.pack.Packs;
import strew.store.recipe.Entry;
import strew.store.recipe.RecipeWalk;

/// Finds where one page's chunks are, and hands that on a map at a time.
final class MapWriter {
    private final Plant plant;
    private final Function<PlaceMap, String> post;
    private final List<PlaceMap.Place> open = new ArrayList<>();
    private final List<String> maps = new ArrayList<>();
    private final Set<PackId> packs = new TreeSet<>();

    /// `post` stores a map, and gives its name.
    MapWriter(Plant plant, Function<PlaceMap, String> post) {
        this.plant = plant;
        this.post = post;
    }

    /// Gives the number of the content's first place.
    long add(Content content) {
        long first = (long) maps.size() * PlaceMap.PLACES + open.size();
        if (content.root() == null) {
            return first;
        }
        UnaryOperator<List<Entry>> visit = entries -> {
            locate(content, entries);
            return entries;
        };
        try {
            RecipeWalk.run(content.root(), ref -> plant.chunkReader().readRecipe(content.pool(), ref), visit);
            return first;
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.DAMAGED) {
                throw e;
            }
            packs.add(PlaceMap.Place.NOWHERE.pack()); // No such pack is live, so the next refresh tries again.
            return Page.LOST;
        }
    }

    private void locate(Content content, List<Entry> entries) {
        Function<PackId, Optional<Packs.Standing>> finder = plant.packs().finder();
        for (List<Copy> copies : ChunkIndex.find(
                plant.ledger().local(),
                content.pool().id(),
                Lists.transform(entries, entry -> entry.ref().secret().id()))) {
            PlaceMap.Place place = copies.stream()
                    .filter(copy -> finder.apply(copy.pack()).isPresent())
                    .max(Comparator.comparingInt(copy ->
                            finder.apply(copy.pack()).orElseThrow().pack().holders()))
                    .map(copy -> new PlaceMap.Place(copy.pack(), copy.offset(), copy.length()))
                    .orElse(PlaceMap.Place.NOWHERE);
            packs.add(place.pack());
            open.add(place);
            if (open.size() == PlaceMap.PLACES) {
                flush();
            }
        }
    }

    /// Gives the maps' names.
    List<String> finish() {
        if (!open.isEmpty()) {
            flush();
        }
        return maps;
    }

    List<PackId> packs() {
        return List.copyOf(packs);
    }

    private void flush() {
        maps.add(post.apply(PlaceMap.of(open)));
        open.clear();
    }
}
