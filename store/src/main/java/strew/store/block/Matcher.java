package strew.store.block;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.codec.ChunkRef;
import strew.codec.ChunkSet;
import strew.codec.Fingerprint;
import strew.codec.Manifest;
import strew.codec.Slice;
import strew.store.StoreException;
import strew.store.block.Neighbours.Known;
import strew.store.block.Neighbours.Place;
import strew.store.chunk.ChunkWriter;
import strew.store.chunk.HashedChunk;
import strew.store.pack.ChunkHints;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;

/// Finds, for one write or one merge, the stored blocks that have some chunks.
final class Matcher {
    private final Blocks store;
    private final Pool pool;
    private final TenantId tenant;
    private final ChunkWriter data;
    private final Neighbours neighbours;
    private final ToLongFunction<Fingerprint> prefix;
    private final Function<ChunkId, ChunkSet> usable;

    /// @param prefix what a chunk's hint is kept under
    /// @param usable which of a block's chunks may be named
    Matcher(
            Blocks store,
            Pool pool,
            TenantId tenant,
            ChunkWriter data,
            Neighbours neighbours,
            ToLongFunction<Fingerprint> prefix,
            Function<ChunkId, ChunkSet> usable) {
        this.store = store;
        this.pool = pool;
        this.tenant = tenant;
        this.data = data;
        this.neighbours = neighbours;
        this.prefix = prefix;
        this.usable = usable;
    }

    /// Each chunk's place, or null.
    @Nullable
    Place[] match(List<HashedChunk> batch) {
        @Nullable Place[] places = new Place[batch.size()];
        List<Integer> unknown = fill(batch, places);
        if (!unknown.isEmpty()) {
            List<ChunkHints.@Nullable Hint> hints = store.hints(
                    pool,
                    unknown.stream()
                            .map(i -> prefix.applyAsLong(batch.get(i).fingerprint()))
                            .toList());
            Set<ChunkId> tried = new HashSet<>();
            for (int i = 0; i < unknown.size(); i++) {
                ChunkHints.Hint hint = hints.get(i);
                HashedChunk chunk = batch.get(unknown.get(i));
                if (hint != null
                        && places[unknown.get(i)] == null
                        && !neighbours.has(hint.block())
                        && tried.add(hint.block())
                        && load(hint, chunk)) {
                    fill(batch, places); // At once, since a later block may push this one out.
                }
            }
        }
        return places;
    }

    /// Fills in what the neighbours have, and gives the rest. A chunk goes on with the last one's slice if it can.
    private List<Integer> fill(List<HashedChunk> batch, @Nullable Place[] places) {
        List<Integer> unknown = new ArrayList<>();
        Place last = null;
        for (int i = 0; i < places.length; i++) {
            Fingerprint chunk = batch.get(i).fingerprint();
            Place next = last == null ? null : last.followedBy(chunk);
            last = next != null ? next : places[i] != null ? places[i] : neighbours.find(chunk);
            places[i] = last;
            if (last == null) {
                unknown.add(i);
            }
        }
        return unknown;
    }

    /// Tells whether the block has joined the neighbours.
    private boolean load(ChunkHints.Hint hint, HashedChunk chunk) {
        ChunkSet offered = usable.apply(hint.block());
        Manifest manifest = offered.isEmpty() ? null : manifestOf(hint, chunk);
        if (manifest == null) {
            return false;
        }
        // The id follows from the whole manifest, so this proves both the hint and the manifest.
        ChunkRef ref = data.refOf(manifest);
        if (!ref.secret().id().equals(hint.block())) {
            return false;
        }
        neighbours.add(new Known(manifest.chunks(), offered, ref), hint.block());
        return true;
    }

    boolean isManifestOf(ChunkId block, Manifest manifest) {
        return data.refOf(manifest).secret().id().equals(block);
    }

    private @Nullable Manifest manifestOf(ChunkHints.Hint hint, HashedChunk chunk) {
        try {
            return hint.alone()
                    ? new Manifest(List.of(chunk.line()))
                    : store.manifests().find(pool, tenant, hint.block()).manifest();
        } catch (StoreException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return null; // The chunks are stored again.
        }
    }

    /// Blocks of one that were written with no hints are found by their ids.
    void matchLoose(List<HashedChunk> batch, @Nullable Place[] places) {
        List<Integer> unknown = IntStream.range(0, places.length)
                .filter(i -> places[i] == null)
                .boxed()
                .toList();
        if (unknown.isEmpty()) {
            return;
        }
        // The whole batch, since a key may depend on its segment.
        List<ChunkRef> refs = data.refsOf(batch);
        Set<Integer> absent = Set.copyOf(data.unknownAmong(Lists.transform(unknown, i -> Slice.whole(refs.get(i)))));
        for (int i = 0; i < unknown.size(); i++) {
            int at = unknown.get(i);
            if (!absent.contains(i)) {
                places[at] = new Place(new Known(List.of(batch.get(at).line()), ChunkSet.FIRST, refs.get(at)), 0);
            }
        }
    }
}
