package strew.store.collect;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.codec.Slice;
import strew.store.Plurals;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.Snapshot;
import strew.store.content.Content;
import strew.store.journal.Ledger;
import strew.store.objects.InProgress;
import strew.store.objects.Inventory;
import strew.store.objects.ObjectContents;
import strew.store.objects.Roots;
import strew.store.pack.ChunkLocator;
import strew.store.pack.Need;
import strew.store.pack.Pack;
import strew.store.pack.PackId;
import strew.store.pack.PackReader;
import strew.store.pack.PackRows;
import strew.store.pack.PackTable;
import strew.store.pack.Packs;
import strew.store.pool.Pool;
import strew.store.recipe.Entry;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.runtime.Prefetcher;

/// What a collection adds when it purges: it finds every pack that holds something deleted, and names what it left.
public final class Erasure {
    private static final Logger LOG = LoggerFactory.getLogger(Erasure.class);
    private static final Duration READ_LIMIT = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration LIMIT = Duration.ofHours(1);
    private static final int WIDTH = 8;

    private final Host host;
    private final Ledger ledger;
    private final MemoryBudget budget;
    private final Packs packs;
    private final PackReader reader;
    private final PackVerifier verifier;
    private final InProgress inProgress;
    private final Roots roots;
    private final ChunkLocator locator;
    private final ObjectContents objects;

    public Erasure(
            Host host,
            Ledger ledger,
            MemoryBudget budget,
            Packs packs,
            PackReader reader,
            PackVerifier verifier,
            InProgress inProgress,
            Roots roots,
            ChunkLocator locator,
            ObjectContents objects) {
        this.host = host;
        this.ledger = ledger;
        this.budget = budget;
        this.packs = packs;
        this.reader = reader;
        this.verifier = verifier;
        this.inProgress = inProgress;
        this.roots = roots;
        this.locator = locator;
        this.objects = objects;
    }

    /// Waits for the earlier writes, which may fail and leave packs. Waits a while for the reads of deleted objects,
    /// whose chunks are marked as long as they run, and tells of those that go on.
    Optional<String> awaitEarlierWork(Progress progress) {
        progress.step("waiting for earlier writes", 0, 0);
        inProgress.awaitEarlierWrites(LIMIT);
        Set<ByteBuffer> read = rootsBeingRead();
        if (!read.isEmpty()) {
            try (Snapshot catalog = ledger.localSnapshot()) {
                Inventory.of(catalog).forEach(item -> read.remove(rootOf(roots.content(item.bucket(), item.record()))));
            }
        }
        for (long began = host.nanoTime(); !read.isEmpty() && !host.passed(began, READ_LIMIT); ) {
            progress.step("waiting for reads of deleted objects", 0, 0);
            host.sleep(POLL);
            read.retainAll(rootsBeingRead());
        }
        return read.isEmpty()
                ? Optional.empty()
                : Optional.of("Clients are still reading %s.".formatted(Plurals.count(read.size(), "deleted object")));
    }

    private Set<ByteBuffer> rootsBeingRead() {
        return inProgress.pinned().stream()
                .filter(content -> content.root() != null)
                .map(Erasure::rootOf)
                .collect(Collectors.toCollection(HashSet::new));
    }

    private static ByteBuffer rootOf(Content content) {
        return ByteBuffer.wrap(content.root() == null ? new byte[0] : Entry.encodeNode(List.of(content.root())));
    }

    /// Moves the live chunks of the condemned packs' sparse blocks into new blocks, since a thinned block and its
    /// manifest would keep the fingerprints of the dead ones. Tells whether there were any.
    ///
    /// @param written is told what each new pack takes on all clouds
    boolean dissolveSparseBlocks(Marks marks, Set<PackId> condemned, LongConsumer written, Progress progress) {
        if (condemned.stream().noneMatch(marks::hasBlocks)) {
            return false;
        }
        PackVerifier.Verdicts verdicts = verifier.begin();
        Set<PackId> counted = new HashSet<>();
        boolean any = false;
        long seen = 0;
        for (Inventory.Item item : Inventory.of(ledger.local())) {
            progress.step("storing sparse blocks again", seen++, 0);
            Pool pool = roots.content(item.bucket(), item.record()).pool();
            try {
                any |= objects.storeAgain(item, slice -> isSparse(marks, condemned, pool, slice), slice -> {
                    Pack pack = requireSound(verdicts, pool, slice);
                    if (!marks.postdate(pack.id()) && counted.add(pack.id())) {
                        written.accept((long) pack.length() * pack.holders());
                    }
                });
            } catch (StoreException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                any = true;
                LOG.info("An object's blocks are thinned, since it could not be stored again. {}", e.getMessage());
            }
        }
        return any;
    }

    /// A write takes the catalog's word for a chunk, and here a copy that has just been read is about to be given up.
    private Pack requireSound(PackVerifier.Verdicts verdicts, Pool pool, Slice slice) {
        return locator.bestToKeep(pool, List.of(Need.of(slice)))
                .getFirst()
                .map(kept -> kept.best().pack())
                .filter(pack -> verdicts.isSound(pack.id()))
                .orElseThrow(() -> new StoreException(
                        StoreException.Reason.DAMAGED, "The pack that would take its place is not whole."));
    }

    private boolean isSparse(Marks marks, Set<PackId> condemned, Pool pool, Entry slice) {
        return slice.ref().chunks() > 1
                && locator.bestToKeep(pool, Entry.needs(List.of(slice)))
                        .getFirst()
                        .map(ChunkLocator.Kept::best)
                        .filter(copy -> condemned.contains(copy.pack().id()))
                        .filter(copy -> marks.live(
                                                copy.pack().id(),
                                                copy.ordinal(),
                                                copy.holding().held())
                                        .size()
                                < slice.ref().chunks())
                        .isPresent();
    }

    /// After this, no upload that began earlier can bring back a blob that has been deleted.
    void awaitUploads() {
        packs.puts().awaitEarlier(LIMIT, "earlier uploads to end");
        inProgress.awaitOthersUploads();
    }

    /// Makes every pack that holds something deleted count as wasteful.
    Survey survey(Marks marks, Progress progress) {
        Set<PackId> tainted = new HashSet<>();
        Set<PackId> revealing = new HashSet<>();
        AtomicLong seen = new AtomicLong();
        Prefetcher.forEach(
                host,
                Iterables.filter(PackRows.all(ledger.local()), pack -> pack.live() && marks.postdate(pack.id())),
                WIDTH,
                pack -> marks.hasDead(pack) ? 0 : memoryFor(pack),
                budget.total() / 4,
                pack -> Map.entry(pack, !marks.hasDead(pack) && showsThePast(marks, pack)),
                found -> {
                    progress.step("reading the packs' tables", seen.incrementAndGet(), 0);
                    if (found.getValue()) {
                        revealing.add(found.getKey().id());
                    }
                    if (found.getValue() || marks.hasDead(found.getKey())) {
                        tainted.add(found.getKey().id());
                    }
                });
        return new Survey(tainted, revealing, marks);
    }

    private long memoryFor(Pack pack) {
        return PackTable.memoryToRead(packs.poolOf(pack), pack);
    }

    /// Whether its table shows that a tenant once had a chunk which only others use now, which the index forgets, or
    /// that a block keeps the fingerprints of chunks that it has lost.
    private boolean showsThePast(Marks marks, Pack pack) {
        try (var _ = budget.reserve(memoryFor(pack))) {
            return Iterators.any(
                    reader.table(packs.poolOf(pack), pack),
                    chunk -> chunk.holding().thinned()
                            || !marks.owners(
                                            pack.id(),
                                            chunk.ordinal(),
                                            chunk.holding().held())
                                    .equals(chunk.holding().owners()));
        } catch (StoreException _) {
            return true; // The pack is rewritten, or else reported.
        }
    }

    /// The packs that held something deleted when the purge began.
    final class Survey {
        private final Set<PackId> tainted;
        private final Set<PackId> revealing;
        private final Marks marks;

        private Survey(Set<PackId> tainted, Set<PackId> revealing, Marks marks) {
            this.tainted = tainted;
            this.revealing = revealing;
            this.marks = marks;
            marks.erase(revealing);
        }

        /// The same, for a later round.
        Survey under(Marks newer) {
            return new Survey(tainted, revealing, newer);
        }

        /// Tells of those that still do.
        Optional<String> left() {
            return describe(tainted.stream()
                    .flatMap(id -> Stream.ofNullable(packs.live(id)))
                    .filter(marks::mustErase)
                    .count());
        }
    }

    static Optional<String> describe(long packsLeft) {
        return packsLeft == 0
                ? Optional.empty()
                : Optional.of("Deleted data may remain in %s that cannot be rewritten now."
                        .formatted(Plurals.count(packsLeft, "pack")));
    }
}
