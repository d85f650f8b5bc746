package strew.store.pack;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.codec.BadSharesException;
import strew.codec.Shares;
import strew.store.StoreException;
import strew.store.config.Tuning;
import strew.store.keys.Keyring;
import strew.store.pack.ShareDecoder.Piece;
import strew.store.pool.Pool;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;

/// Reads parts of a pack from any k of its blobs, and works around blobs that are corrupt.
public final class PackReader {
    // Whole blobs are outside any request's share of the budget, so only so many are in memory at once.
    private static final int WHOLE_PACKS_AT_ONCE = 1;
    private static final Duration SHARED_FETCH_LIMIT = Duration.ofSeconds(30);

    private final Host host;
    private final Keyring keyring;
    private final Packs packs;
    private final OtherSpools others;
    private final boolean greedy;
    private final MemoryBudget wholePacks;
    private final Map<PackId, CompletableFuture<Boolean>> caching = new ConcurrentHashMap<>();

    public PackReader(Host host, Keyring keyring, Packs packs, OtherSpools others, Tuning tuning) {
        this.others = others;
        this.host = host;
        this.keyring = keyring;
        this.packs = packs;
        this.greedy = tuning.greedyReads();
        this.wholePacks = new MemoryBudget(host, WHOLE_PACKS_AT_ONCE);
    }

    /// How many clouds a read asks at first.
    public int cloudsAsked(Pool pool) {
        return greedy ? pool.n() : pool.k();
    }

    /// Whether enough of the pack's blobs may be within reach for a read to be worth trying.
    public boolean mayReach(Pool pool, Pack pack) {
        return Long.bitCount(pool.upMask() | packs.spool().clouds(pack)) >= pool.k();
    }

    /// Fetches the range that the pieces span, which are in order of offset, and decodes each.
    public <T> List<T> read(Pool pool, Pack pack, List<Piece<T>> pieces) {
        int from = pieces.getFirst().offset();
        int length = pieces.getLast().offset() + pieces.getLast().length() - from;
        ShareDecoder<T> decoder = new ShareDecoder<>(host, pieces);
        byte[] @Nullable [] answers;
        try (RangeFetch fetch = fetch(pool, pack, from, length, (_, _) -> true)) {
            answers = fetch.answers();
            fetch.offerSpooled(cloud -> packs.spool().read(pack, cloud, from, length));
            if (!fetch.gather(pool.k(), cloudsAsked(pool))) {
                throw fetch.failure();
            }
            decoder.tryAll(fetch.answers(), from);
            while (!decoder.done() && fetch.gather(fetch.answered() + 1, 0)) {
                trySubsets(pool, pack, fetch.answers(), from, decoder);
            }
        }
        if (!decoder.done()) {
            // Several blobs are corrupt. Their MACs say which, and recording that lets the same data be stored afresh.
            try (var _ = wholePacks.reserve(1)) {
                decoder.tryAll(verifiedBlobs(pool, pack), 0);
            } catch (StoreException e) {
                decoder.tryCorrecting(pool.scheme(), answers, from);
                if (!decoder.done()) {
                    throw e;
                }
            }
        }
        if (!decoder.done()) {
            throw new StoreException(
                    StoreException.Reason.DAMAGED,
                    "%s is as it was written, but cannot be decoded: %s"
                            .formatted(pack.id().name(), decoder.complaint()));
        }
        return decoder.results();
    }

    public Iterator<PackTable.Located> table(Pool pool, Pack pack) {
        int from = pack.length() - pack.tailLength();
        Map<Integer, byte[]> locked = lockedTails(pool, pack, from);
        ShareDecoder.Decode<Iterator<PackTable.Located>> decode = tail -> PackTable.decode(
                keyring.sealer(), pool, pack.id(), locked.isEmpty() ? tail : agreeing(pool, tail, locked));
        return read(pool, pack, List.of(new Piece<>(from, pack.tailLength(), decode)))
                .getFirst();
    }

    /// Only its seal vouches for a table, so a thief with its key can forge it on k clouds without locks. Where a
    /// pack has that many, this gives the tails of its locked blobs that are within reach, by cloud.
    private static Map<Integer, byte[]> lockedTails(Pool pool, Pack pack, int from) {
        int[] locked = lockedShares(pool, pack);
        Map<Integer, byte[]> tails = new TreeMap<>();
        if (locked.length < pool.k() || pool.n() - locked.length < pool.k()) {
            return tails;
        }
        for (int share : locked) {
            PackBlob blob = new PackBlob(pool.clouds().get(share), pack, share);
            try {
                if (!blob.cloud().frozen()) {
                    tails.put(share, blob.cloud().await(cloud -> blob.get(cloud, from, pack.tailLength(), _ -> true)));
                }
            } catch (StoreException _) {
                // Any k blobs must still do, since the locked clouds may be lost for good.
            }
        }
        return tails;
    }

    /// The first k shares. Fails unless one of the `locked` is among them or follows from them, since nobody can make
    /// a second table that has a share of the first.
    private static Shares agreeing(Pool pool, Shares tail, Map<Integer, byte[]> locked) throws BadSharesException {
        byte[] @Nullable [] first = new byte[pool.n()][];
        IntStream.range(0, pool.n())
                .filter(i -> tail.buffer(i) != null)
                .limit(pool.k())
                .forEach(i -> first[i] = tail.buffer(i));
        Shares shares = new Shares(first, tail.offset(), tail.length());
        if (locked.keySet().stream()
                .noneMatch(i -> first[i] != null
                        || Arrays.equals(locked.get(i), pool.scheme().repair(shares, i)))) {
            throw new BadSharesException("its table is not the one on the locked clouds");
        }
        return shares;
    }

    /// The blobs that are read by their recorded version, which nobody can write over.
    private static int[] lockedShares(Pool pool, Pack pack) {
        return IntStream.range(0, pool.n())
                .filter(i -> pack.heldBy(i) && new PackBlob(pool.clouds().get(i), pack, i).version() != null)
                .toArray();
    }

    /// At least k whole blobs whose MACs are right, by cloud. Those found wrong are recorded for repair.
    public byte[] @Nullable [] verifiedBlobs(Pool pool, Pack pack) {
        try (RangeFetch fetch =
                fetch(pool, pack, 0, pack.length(), (cloud, blob) -> pack.matches(keyring, cloud, blob))) {
            fetch.offerSpooled(cloud -> packs.spool().verified(pack, cloud));
            if (!fetch.gather(pool.k(), pool.k())) {
                throw fetch.failure();
            }
            return fetch.answers();
        }
    }

    /// As [#verifiedBlobs], for rebuilding others from: if the pack's key is retired, they also agree with every other
    /// blob that is within reach.
    public byte[] @Nullable [] blobsToRebuildFrom(Pool pool, Pack pack) {
        return CrossCheck.sift(
                keyring, pool, pack, verifiedBlobs(pool, pack), cloud -> packs.reportBad(pool, pack, cloud));
    }

    /// How much memory it takes to get those, and to rebuild one.
    public long rebuildBytes(Pool pool, Pack pack) {
        return (long) pack.length() * ((CrossCheck.applies(keyring, pack) ? pool.n() : pool.k()) + 1);
    }

    /// Blob `cloud`, from the verified ones.
    public byte[] rebuild(Pool pool, Pack pack, byte[] @Nullable [] verified, int cloud) {
        byte[] blob = verified[cloud];
        if (blob == null) {
            blob = pool.scheme().repair(new Shares(verified, 0, pack.length()), cloud);
            if (!pack.matches(keyring, cloud, blob)) {
                throw new StoreException(
                        StoreException.Reason.DAMAGED,
                        "Blob %d of %s does not follow from the others."
                                .formatted(cloud, pack.id().name()));
            }
        }
        return blob;
    }

    /// Fetches a whole recipe pack into the cache, and tells whether it could. Reads that miss it together, as the
    /// ranges of one download do, share one fetch.
    public boolean cache(Pool pool, Pack pack, RecipeCache cache) {
        CompletableFuture<Boolean> mine = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = caching.putIfAbsent(pack.id(), mine);
        if (earlier != null) {
            return host.await(earlier, SHARED_FETCH_LIMIT) && earlier.resultNow();
        }
        boolean cached = false;
        try {
            cached = fetchInto(cache, pool, pack);
            return cached;
        } finally {
            caching.remove(pack.id());
            mine.complete(cached);
        }
    }

    private boolean fetchInto(RecipeCache cache, Pool pool, Pack pack) {
        try {
            byte[] @Nullable [] verified = verifiedBlobs(pool, pack);
            cache.put(
                    pack.id(),
                    IntStream.range(0, pool.k())
                            .mapToObj(i -> BlobContent.of(rebuild(pool, pack, verified, i)))
                            .toList());
            return true;
        } catch (StoreException _) {
            return false; // The chunk that is wanted may still be whole, here or in another pack.
        }
    }

    /// Tries each run of k among the answers, taken as a ring. That leaves out any one corrupt blob, and any adjacent
    /// ones. Then it tries k locked blobs, since a thief may have forged all the others under their MACs.
    private <T> void trySubsets(Pool pool, Pack pack, byte[] @Nullable [] answers, int from, ShareDecoder<T> decoder) {
        int[] present =
                IntStream.range(0, pool.n()).filter(i -> answers[i] != null).toArray();
        int[] locked = Arrays.stream(lockedShares(pool, pack))
                .filter(i -> answers[i] != null)
                .toArray();
        int tries = present.length + (locked.length >= pool.k() ? 1 : 0);
        Set<Integer> corrupt = new TreeSet<>();
        for (int first = 0; first < tries && !decoder.done(); first++) {
            byte[] @Nullable [] subset = new byte[pool.n()][];
            for (int i = 0; i < pool.k(); i++) {
                int cloud = first < present.length ? present[(first + i) % present.length] : locked[i];
                subset[cloud] = answers[cloud];
            }
            for (Piece<T> piece : Iterables.limit(decoder.tryAll(subset, from), 1)) {
                int at = piece.offset() - from;
                for (int cloud :
                        Arrays.stream(present).filter(i -> subset[i] == null).toArray()) {
                    byte[] right = pool.scheme().repair(new Shares(subset, at, piece.length()), cloud);
                    if (!Arrays.equals(right, 0, right.length, answers[cloud], at, at + right.length)) {
                        corrupt.add(cloud);
                    }
                }
            }
        }
        corrupt.forEach(cloud -> reportCorrupt(pool, pack, cloud));
    }

    private void reportCorrupt(Pool pool, Pack pack, int cloud) {
        if ((packs.spool().clouds(pack) >>> cloud & 1) != 0) {
            var _ = packs.spool().verified(pack, cloud); // The bytes came from there, and this has them rebuilt.
            return;
        }
        pool.clouds().get(cloud).pace().markLate(); // Reads of other packs then ask it last, too.
        packs.reportBad(pool, pack, cloud);
    }

    private RangeFetch fetch(Pool pool, Pack pack, int offset, int length, RangeFetch.Check check) {
        return new RangeFetch(
                host, others, pool, pack, offset, length, check, cloud -> packs.reportBad(pool, pack, cloud));
    }
}
