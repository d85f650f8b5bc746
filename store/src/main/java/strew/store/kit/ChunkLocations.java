package strew.store.kit;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import strew.store.keys.KitKeys;
import strew.store.publish.Page;
import strew.store.publish.PlaceMap;

/// Finds chunks' locations in the maps of published pages. Caches the last few maps, since the objects being read share
/// them.
final class ChunkLocations {
    private static final int MOST_PLACES = 8 * PlaceMap.PLACES;

    private final KitKeys keys;
    private final KitSources sources;
    private final Cache<String, List<PlaceMap.Place>> maps = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(MOST_PLACES)
            .<String, List<PlaceMap.Place>>weigher((_, places) -> places.size() + 16)
            .build();

    ChunkLocations(KitKeys keys, KitSources sources) {
        this.keys = keys;
        this.sources = sources;
    }

    PlaceMap.Place get(Page page, long number) {
        String name = page.maps().get((int) (number / PlaceMap.PLACES));
        try {
            return maps.get(
                            name,
                            () -> OpenedHead.fetch(sources, name, keys.sealer(page.mapKey()), PlaceMap.class)
                                    .places())
                    .get((int) (number % PlaceMap.PLACES));
        } catch (ExecutionException | UncheckedExecutionException e) {
            if (e.getCause() != null) {
                Throwables.throwIfUnchecked(e.getCause());
            }
            throw new IllegalStateException(e);
        }
    }
}
