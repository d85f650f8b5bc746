package strew.store.block;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import strew.codec.ChunkId;
import strew.codec.ChunkRef;
import strew.store.block.Neighbours.Place;
import strew.store.chunk.ChunkWriter;
import strew.store.chunk.HashedChunk;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;
import strew.store.recipe.Entry;
import strew.store.runtime.MemoryBudget;

/// Turns one write's chunks into slices: of stored blocks where it can, and else of the blocks that it fills.
///
/// Tar headers fill blocks of their own, since they change in every version while the files do not.
public final class BlockWriter implements AutoCloseable {
    private static final int MOST_WAITING_SLICES = 4096;
    private static final int HEADERS_PART = 4;

    private final Blocks store;
    private final Pool pool;
    private final TenantId tenant;
    private final boolean chunkwise;
    private final ChunkWriter data;
    private final ChunkWriter recipes;
    private final Neighbours neighbours = new Neighbours();
    private final Matcher matcher;
    private final FragmentationCap cap = new FragmentationCap();
    private final SliceQueue slices;
    private final OpenBlock files;
    private final OpenBlock headers;
    private MemoryBudget.@Nullable Reservation kept;
    private long position;

    BlockWriter(
            Blocks store,
            Pool pool,
            TenantId tenant,
            boolean chunkwise,
            ChunkWriter data,
            ChunkWriter recipes,
            Consumer<Entry> recipe) {
        this.store = store;
        this.pool = pool;
        this.tenant = tenant;
        this.chunkwise = chunkwise;
        this.data = data;
        this.recipes = recipes;
        // All that it reads is the tenant's own, unless the pool's scope is global.
        this.matcher = new Matcher(
                store,
                pool,
                tenant,
                data,
                neighbours,
                chunk -> pool.hintPrefix(tenant, chunk),
                block -> store.locator().skippable(pool, block, tenant));
        this.slices = new SliceQueue(recipe);
        this.files = new OpenBlock(pool.blockSize());
        this.headers = new OpenBlock(pool.blockSize() / HEADERS_PART);
    }

    /// Whether each chunk is a block of its own.
    public boolean chunkwise() {
        return chunkwise;
    }

    /// The bytes so far.
    public long size() {
        return position;
    }

    /// What the caller of [#add] must hold of the budget, besides its batch.
    ///
    /// @param more whether more than this one batch may come
    public long memoryFor(int batchBytes, boolean more) {
        if (chunkwise) {
            return pool.dispersed(batchBytes);
        }
        long longest = Pool.longestBlock(pool.blockSize());
        return more
                ? longest
                        + longest / HEADERS_PART
                        + pool.dispersed(Math.max(longest, batchBytes))
                        + Neighbours.MOST_MEMORY
                : batchBytes + pool.dispersed(batchBytes);
    }

    /// Takes chunks that lie end to end in `bytes` from `offset`, and gives how many. It may leave the unknown ones
    /// that follow the last known one, since the hint that leads to their block may come in the next batch.
    ///
    /// @param last whether the stream ends with them
    /// @param mayLeave whether the caller can bring chunks again
    public int add(byte[] bytes, int offset, List<HashedChunk> batch, boolean last, boolean mayLeave) {
        // An object of one chunk is found by its id, and so needs no hint.
        if (chunkwise || (last && position == 0 && batch.size() == 1)) {
            data.add(bytes, offset, batch).forEach(ref -> name(Entry.ofData(ref)));
            return batch.size();
        }
        @Nullable Place[] places = matcher.match(batch);
        if (pool.hasLooseChunks()) {
            matcher.matchLoose(batch, places);
        }
        int known = Arrays.stream(places).map(Objects::nonNull).toList().lastIndexOf(true) + 1;
        int taken = mayLeave && known > 0 ? known : places.length;
        take(bytes, offset, batch.subList(0, taken), Arrays.copyOf(places, taken));
        return taken;
    }

    private void take(byte[] bytes, int offset, List<HashedChunk> batch, @Nullable Place[] places) {
        cap.apply(batch, places);
        int end = offset + batch.stream().mapToInt(HashedChunk::length).sum();
        long skipped = 0;
        for (int i = 0, at = offset; i < places.length; at += batch.get(i++).length()) {
            HashedChunk chunk = batch.get(i);
            OpenBlock open = pool.chunker(tenant).isHeader(bytes, at, at + chunk.length()) ? headers : files;
            Place place = places[i] != null ? places[i] : neighbours.find(chunk.fingerprint());
            if (place != null && place.block().admitted) {
                open.endRun();
                skipped += chunk.length();
                name(place, chunk);
            } else {
                fill(open, bytes, at, chunk, open == files ? end - at : 0);
            }
        }
        data.countSkipped(skipped);
        advance();
    }

    private void fill(OpenBlock open, byte[] bytes, int at, HashedChunk chunk, int expected) {
        if (open.lacksRoomFor(chunk)) {
            seal(open);
        }
        Place place = open.add(bytes, at, chunk, position, expected);
        neighbours.add(place);
        name(place, chunk);
        if (open.endsWith(chunk)) {
            seal(open);
        }
    }

    /// Which of these chunks the write could name now, without their bytes. No cap applies.
    public BitSet holds(List<HashedChunk> chunks) {
        BitSet held = new BitSet();
        @Nullable Place[] places = find(chunks);
        for (int i = 0; i < places.length; i++) {
            Place place = places[i];
            ChunkRef block = place == null ? null : place.block().ref;
            held.set(i, place != null);
            if (block != null) {
                store.promise(pool, tenant, chunks.get(i).fingerprint(), block);
            }
        }
        return held;
    }

    /// Names all of these chunks without their bytes, or none if it cannot.
    public boolean skip(List<HashedChunk> chunks) {
        @Nullable Place[] places = find(chunks);
        if (Arrays.asList(places).contains(null)) {
            return false;
        }
        endRuns();
        for (int i = 0; i < places.length; i++) {
            name(requireNonNull(places[i]), chunks.get(i));
            data.countSkipped(chunks.get(i).length());
        }
        advance();
        return true;
    }

    private @Nullable Place[] find(List<HashedChunk> chunks) {
        @Nullable Place[] places = chunkwise ? new Place[chunks.size()] : matcher.match(chunks);
        matcher.matchLoose(chunks, places); // In any pool, since an object of one chunk has no hint.
        return places;
    }

    private void name(Place place, HashedChunk chunk) {
        neighbours.used(place.block());
        slices.add(place, chunk.length());
        position += chunk.length();
    }

    /// Appends a slice or a recipe that the caller knows to be stored.
    public void name(Entry entry) {
        endRuns();
        slices.add(entry);
        position += entry.span();
        advance();
    }

    private void endRuns() {
        files.endRun();
        headers.endRun();
    }

    private void advance() {
        slices.drain(false);
        boolean crowded = slices.size() > MOST_WAITING_SLICES;
        for (OpenBlock open : List.of(files, headers)) {
            if (crowded || open.isBehind(position)) {
                seal(open);
            }
        }
        slices.drain(false);
        data.endBatch();
        recipes.endBatch();
    }

    private void seal(OpenBlock open) {
        if (open.isEmpty()) {
            return;
        }
        OpenBlock.Ended ended = open.end();
        HintedManifest manifest = ended.manifest();
        ChunkRef ref = data.add(ended.block(), manifest.prefixes(pool, tenant, manifest.hinted()));
        ChunkId id = ref.secret().id();
        if (ref.chunks() > 1) {
            store.manifests().store(pool, tenant, recipes, id, manifest);
        }
        ended.known().ref = ref;
        neighbours.add(ended.known(), id);
    }

    /// Call it before giving back the memory for [#add]. The open blocks stay open only if the budget has room.
    public void pause() {
        close();
        if (!files.isEmpty() || !headers.isEmpty()) {
            long bytes = (long) files.memory() + headers.memory();
            kept = store.budget().tryReserve(bytes + pool.dispersed(bytes));
        }
        if (kept == null) {
            sealAll();
        }
    }

    /// Hands on the last slices.
    public void finish() {
        sealAll();
        slices.drain(true);
        close();
    }

    private void sealAll() {
        for (OpenBlock open : List.of(files, headers)) {
            seal(open);
            open.release();
        }
        data.releaseMemory();
        recipes.releaseMemory();
    }

    @Override
    public void close() {
        if (kept != null) {
            kept.close();
            kept = null;
        }
    }
}
