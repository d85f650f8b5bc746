package strew.store.chunk;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.codec.BadSharesException;
import strew.codec.ChunkCodec;
import strew.codec.ChunkId;
import strew.codec.ChunkRef;
import strew.codec.Shares;
import strew.store.StoreException;
import strew.store.journal.Ledger;
import strew.store.pack.ChunkLocator;
import strew.store.pack.Extent;
import strew.store.pack.Indexer;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackReader;
import strew.store.pack.RecipeCache;
import strew.store.pack.ShareDecoder;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;
import strew.store.runtime.Host;
import strew.store.runtime.Prefetcher;

/// Reads chunks by their recipe entries, merging neighbours into few requests. All that it returns is verified.
public final class ChunkReader {
    private static final int RUNS_AT_ONCE = 16;
    private static final int MAX_GAP = 256 * 1024;
    // Each round rules out a copy, or follows one that collection has moved.
    private static final int ROUNDS = 8;

    private record Wanted(ChunkId id, ChunkRef ref, Extent extent) {}

    private record Run(Pack pack, List<Wanted> chunks) {}

    private record Outcome(
            Run run, List<byte[]> chunks, @Nullable StoreException failure) {}

    private final Host host;
    private final Ledger ledger;
    private final ChunkLocator locator;
    private final PackReader reader;
    private final RecipeCache recipes;

    public ChunkReader(Host host, Ledger ledger, ChunkLocator locator, PackReader reader, RecipeCache recipes) {
        this.host = host;
        this.ledger = ledger;
        this.locator = locator;
        this.reader = reader;
        this.recipes = recipes;
    }

    /// Reads chunks for maintenance, to which one copy is as good as another.
    public List<byte[]> read(Pool pool, List<ChunkRef> refs) {
        return read(pool, null, refs);
    }

    /// The chunks' bytes, in the entries' order. Equal chunks share one array.
    ///
    /// @param owner whose copies are preferred, so that the work does not depend on other tenants' copies
    public List<byte[]> read(Pool pool, @Nullable TenantId owner, List<ChunkRef> refs) {
        return read(pool, owner, refs, _ -> {});
    }

    /// The same, and tells `planned` how many runs the chunks lie in. Each takes a request to k clouds.
    public List<byte[]> read(Pool pool, @Nullable TenantId owner, List<ChunkRef> refs, IntConsumer planned) {
        List<ChunkId> ids = refs.stream().map(ref -> ref.secret().id()).toList();
        Map<ChunkId, ChunkRef> missing = new LinkedHashMap<>();
        for (int i = 0; i < refs.size(); i++) {
            missing.put(ids.get(i), refs.get(i));
        }
        Map<ChunkId, byte[]> found = new HashMap<>();
        Map<PackId, StoreException> failed = new LinkedHashMap<>();
        for (int round = 0; !missing.isEmpty(); round++) {
            if (round == ROUNDS) {
                throw worst(pool, failed.values());
            }
            List<Run> runs = plan(pool, owner, missing, failed);
            planned.accept(runs.size());
            Consumer<Outcome> keep = outcome -> {
                if (outcome.failure() != null) {
                    failed.put(outcome.run().pack().id(), outcome.failure());
                }
                for (int i = 0; i < outcome.chunks().size(); i++) {
                    found.put(
                            outcome.run().chunks().get(i).id(), outcome.chunks().get(i));
                }
            };
            if (runs.size() == 1) {
                keep.accept(fetch(pool, runs.getFirst()));
            } else {
                Prefetcher.forEach(host, runs, RUNS_AT_ONCE, run -> fetch(pool, run), keep);
            }
            missing.keySet().removeIf(found::containsKey);
        }
        return ids.stream().map(id -> requireNonNull(found.get(id))).toList();
    }

    /// What reading this much may fetch: all n shares, or those that are asked for at once with the gaps between them.
    public long mostShareBytes(Pool pool, long bytes) {
        return pool.dispersed(bytes) * Math.max(pool.n(), 2 * reader.cloudsAsked(pool)) / pool.n();
    }

    /// Reads a recipe chunk for maintenance.
    public byte[] readRecipe(Pool pool, ChunkRef ref) {
        return readRecipe(pool, null, ref);
    }

    /// Reads a recipe chunk from the cache, which on a miss takes in the chunk's whole pack.
    public byte[] readRecipe(Pool pool, @Nullable TenantId owner, ChunkRef ref) {
        if (recipes.enabled()) {
            Run run =
                    plan(pool, owner, Map.of(ref.secret().id(), ref), Map.of()).getFirst();
            byte[] node = fromCache(pool, run);
            if (node == null && reader.cache(pool, run.pack(), recipes)) {
                node = fromCache(pool, run);
            }
            if (node != null) {
                return node;
            }
        }
        return read(pool, owner, List.of(ref)).getFirst();
    }

    private byte @Nullable [] fromCache(Pool pool, Run run) {
        Wanted wanted = run.chunks().getFirst();
        Shares shares = recipes.get(pool, wanted.extent());
        try {
            return shares == null ? null : pool.codec(run.pack().kind()).decode(wanted.ref(), shares);
        } catch (BadSharesException _) {
            return null;
        }
    }

    private List<Run> plan(
            Pool pool, @Nullable TenantId owner, Map<ChunkId, ChunkRef> chunks, Map<PackId, StoreException> failed) {
        List<ChunkId> ids = List.copyOf(chunks.keySet());
        List<Extent> extents =
                locator.bestToRead(pool, ids, owner, failed.keySet(), () -> worst(pool, failed.values()));
        Map<PackId, List<Wanted>> byPack = new LinkedHashMap<>();
        for (int i = 0; i < ids.size(); i++) {
            byPack.computeIfAbsent(extents.get(i).pack().id(), _ -> new ArrayList<>())
                    .add(new Wanted(ids.get(i), requireNonNull(chunks.get(ids.get(i))), extents.get(i)));
        }
        List<Run> runs = new ArrayList<>();
        byPack.values().forEach(wanted -> split(wanted.getFirst().extent().pack(), wanted, runs));
        return runs;
    }

    /// Cuts a pack's chunks into runs. It reads through gaps, the smallest first, while that at most doubles the bytes.
    private static void split(Pack pack, List<Wanted> wanted, List<Run> runs) {
        wanted.sort(Comparator.comparingInt(chunk -> chunk.extent().offset()));
        IntUnaryOperator gapBefore = i ->
                wanted.get(i).extent().offset() - wanted.get(i - 1).extent().end();
        List<Integer> places = IntStream.range(1, wanted.size())
                .filter(i -> gapBefore.applyAsInt(i) > 0)
                .boxed()
                .sorted(Comparator.comparingInt(gapBefore::applyAsInt))
                .toList();
        long spare = wanted.stream().mapToLong(chunk -> chunk.extent().length()).sum();
        SortedSet<Integer> ends = new TreeSet<>(Set.of(wanted.size()));
        for (int place : places) {
            int gap = gapBefore.applyAsInt(place);
            spare -= gap;
            if (gap > MAX_GAP || spare < 0) {
                ends.add(place);
            }
        }
        int start = 0;
        for (int end : ends) {
            runs.add(new Run(pack, wanted.subList(start, end)));
            start = end;
        }
    }

    private Outcome fetch(Pool pool, Run run) {
        ChunkCodec codec = pool.codec(run.pack().kind());
        List<ShareDecoder.Piece<byte[]>> pieces = run.chunks().stream()
                .map(chunk -> ShareDecoder.chunk(
                        codec,
                        chunk.ref(),
                        chunk.extent().offset(),
                        chunk.extent().length()))
                .toList();
        try {
            return new Outcome(run, reader.read(pool, run.pack(), pieces), null);
        } catch (StoreException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return new Outcome(run, List.of(), e);
        }
    }

    /// Damage is reported only if waiting could not help.
    private StoreException worst(Pool pool, Collection<StoreException> failures) {
        if (failures.isEmpty() && Indexer.mayFindMore(ledger.local(), pool)) {
            return new StoreException(
                    StoreException.Reason.UNAVAILABLE, "A pack's table has not been read since the recovery.");
        }
        StoreException worst = failures.stream()
                .min(Comparator.comparing(failure -> failure.reason() == StoreException.Reason.DAMAGED))
                .orElseGet(() -> new StoreException(
                        StoreException.Reason.DAMAGED,
                        "A chunk is in no pack that can be read. `strew scrub` names the objects that need it."));
        if (worst.reason() == StoreException.Reason.DAMAGED) {
            ledger.requireCurrent(); // Collection ignores the reads of an expelled or replaced gateway.
        }
        return worst;
    }
}
