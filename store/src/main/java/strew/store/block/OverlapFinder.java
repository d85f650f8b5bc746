package strew.store.block;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.codec.ChunkSet;
import strew.codec.Manifest;
import strew.codec.Slice;
import strew.store.block.Neighbours.Place;
import strew.store.chunk.ChunkWriter;
import strew.store.chunk.HashedChunk;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// Looks for one tenant's chunks in other tenants' blocks, as a write would if the pool's scope were global. Only
/// collection runs it, so no request's work depends on what it finds.
///
/// It has hints of its own, under no tenant. A block gets them once it has been looked at, and has not given way.
public final class OverlapFinder {
    /// A block gives way only if others have this part of its live bytes. Less would not pay for the rewriting.
    private static final int WORTHWHILE_PART = 4;

    /// What collection knows of the other tenants' blocks.
    public interface Targets {
        /// The chunks that recipes may be made to name.
        ChunkSet usable(ChunkId block);

        /// Whether the block's pack has been read and found whole. It may download that pack.
        boolean isSound(ChunkId block);
    }

    private final Blocks store;
    private final Pool pool;
    private final TenantId tenant;
    private final Targets targets;
    private final Overlaps found;
    private final Matcher matcher;

    /// @param keys derives blocks' secrets, and stores nothing
    public OverlapFinder(Blocks store, Pool pool, TenantId tenant, ChunkWriter keys, Targets targets, Overlaps found) {
        this.store = store;
        this.pool = pool;
        this.tenant = tenant;
        this.targets = targets;
        this.found = found;
        this.matcher =
                new Matcher(store, pool, tenant, keys, new Neighbours(), pool::sharedHintPrefix, targets::usable);
    }

    /// Adds a block to what has been found, or else gives the prefixes that are to lead later blocks to it.
    ///
    /// @param live those of its `chunks` that recipes name
    public List<Long> examine(ChunkId block, int chunks, ChunkSet live) {
        HintedManifest stored = store.manifests().findUnlessLost(pool, tenant, block);
        if (stored == null || stored.manifest().size() != chunks) {
            return List.of();
        }
        List<Overlaps.Run> runs = found.isTarget(block) ? List.of() : runs(block, stored.manifest(), live);
        if (runs.isEmpty()) {
            return stored.fingerprints(stored.hintedAmong(live))
                    .map(pool::sharedHintPrefix)
                    .toList();
        }
        found.add(block, stored.manifest(), runs);
        return List.of();
    }

    private List<Overlaps.Run> runs(ChunkId block, Manifest manifest, ChunkSet live) {
        int[] numbers = live.stream().toArray();
        List<HashedChunk> chunks = live.stream()
                .mapToObj(manifest.chunks()::get)
                .map(chunk -> HashedChunk.of(chunk.length(), chunk.fingerprint()))
                .toList();
        @Nullable Place[] places = matcher.match(chunks);
        drop(places, other -> other.equals(block) || found.isSource(other));
        new FragmentationCap().apply(chunks, places);
        // The id follows from the whole manifest. No other proof ties these fingerprints to the block's bytes.
        if (!isWorthwhile(chunks, places) || !matcher.isManifestOf(block, manifest)) {
            return List.of();
        }
        drop(places, other -> !targets.isSound(other));
        List<Overlaps.Run> runs = new ArrayList<>();
        for (int i = 0; i < places.length; i++) {
            if (places[i] != null) {
                extend(runs, numbers[i], places[i]);
            }
        }
        return runs;
    }

    private static void drop(@Nullable Place[] places, Predicate<ChunkId> unfit) {
        for (int i = 0; i < places.length; i++) {
            Place place = places[i];
            if (place != null && unfit.test(place.ref().secret().id())) {
                places[i] = null;
            }
        }
    }

    private static boolean isWorthwhile(List<HashedChunk> chunks, @Nullable Place[] places) {
        long balance = 0;
        for (int i = 0; i < places.length; i++) {
            balance += (long) chunks.get(i).length() * (places[i] == null ? -1 : WORTHWHILE_PART - 1);
        }
        return balance >= 0;
    }

    private static void extend(List<Overlaps.Run> runs, int chunk, Place place) {
        Overlaps.Run last = runs.isEmpty() ? null : runs.getLast();
        if (last != null
                && last.end() == chunk
                && last.target().block().equals(place.ref())
                && last.target().first() + last.target().count() == place.index()) {
            Slice longer =
                    new Slice(place.ref(), last.target().first(), last.target().count() + 1);
            runs.set(runs.size() - 1, new Overlaps.Run(last.first(), longer));
        } else {
            runs.add(new Overlaps.Run(chunk, new Slice(place.ref(), place.index(), 1)));
        }
    }
}
