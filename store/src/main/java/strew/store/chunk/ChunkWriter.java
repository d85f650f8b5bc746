package strew.store.chunk;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import strew.codec.ChunkCodec;
import strew.codec.ChunkId;
import strew.codec.ChunkKind;
import strew.codec.ChunkRef;
import strew.codec.Fingerprint;
import strew.codec.Secret;
import strew.keyservice.KeySource;
import strew.store.StoreException;
import strew.store.pack.DispersedChunk;
import strew.store.pack.PackTable;
import strew.store.pool.Pool;
import strew.store.pool.TenantId;
import strew.store.runtime.Host;
import strew.store.runtime.MemoryBudget;
import strew.store.usage.ObjectTraffic;

/// Stores one write's chunks of one kind. They are on the clouds once [#flush] and [#await] have returned.
public final class ChunkWriter implements AutoCloseable {
    private static final int PACKS_IN_FLIGHT = 3;
    private static final int BOOKKEEPING_A_SHARE = 96;
    private static final int MOST_RECENT = 256;
    private static final Duration PACK_LIMIT = Duration.ofHours(1);

    private final Host host;
    private final MemoryBudget budget;
    private final Packer packer;
    private final Pool pool;
    private final TenantId tenant;
    private final ObjectTraffic traffic;
    private final Deque<Stage> sent = new ArrayDeque<>();
    private final Set<Stage> reliedOn = new LinkedHashSet<>();
    /// The latest chunks that this write has found or taken on, so that a repeat of one costs no look-up. They stay
    /// safe to name, because collection waits for this write.
    private final SequencedSet<ChunkId> recent = new LinkedHashSet<>();

    private Stage stage = new Stage();
    private boolean followsFull;

    ChunkWriter(Host host, MemoryBudget budget, Packer packer, TenantId tenant, ObjectTraffic traffic) {
        this.host = host;
        this.budget = budget;
        this.packer = packer;
        this.pool = packer.pool();
        this.tenant = tenant;
        this.traffic = traffic;
    }

    /// One chunk of a batch, and where in the batch's bytes it begins.
    private record Identified(int offset, Fingerprint fingerprint, ChunkRef ref) {}

    /// Takes a batch of chunks, which lie end to end in `data` from `offset`.
    ///
    /// The caller holds enough of the budget for one batch's shares. More is taken only when it is free.
    public List<ChunkRef> add(byte[] data, int offset, List<HashedChunk> pieces) {
        List<Identified> batch = identify(offset, pieces);
        store(data, batch);
        return Lists.transform(batch, Identified::ref);
    }

    /// Stores chunks again under the secrets that recipes know them by, which the key source may no longer give.
    ///
    /// @param data their bytes, end to end
    public void restore(List<ChunkRef> refs, byte[] data) {
        List<Identified> batch = new ArrayList<>();
        int at = 0;
        for (ChunkRef ref : refs) {
            batch.add(new Identified(at, Fingerprint.of(data, at, ref.length()), ref));
            at += ref.length();
        }
        store(data, batch);
    }

    /// What recipes would call these chunks. It stores nothing.
    public List<ChunkRef> refsOf(List<HashedChunk> pieces) {
        return Lists.transform(identify(0, pieces), Identified::ref);
    }

    /// The places of the chunks that this write may not skip.
    public List<Integer> unknownAmong(List<ChunkRef> refs) {
        return findUnknown(refs.stream().map(ref -> ref.secret().id()).toList()).places();
    }

    private DedupClaims.Unknown findUnknown(List<ChunkId> ids) {
        List<Integer> asked = IntStream.range(0, ids.size())
                .filter(place -> !recent.contains(ids.get(place)))
                .boxed()
                .toList();
        DedupClaims.Unknown unknown = packer.claims().findUnknown(ids, asked, tenant);
        Set<Integer> missing = Set.copyOf(unknown.places());
        IntStream.range(0, ids.size())
                .filter(place -> !missing.contains(place))
                .forEach(place -> remember(ids.get(place)));
        return unknown;
    }

    private void remember(ChunkId id) {
        recent.addLast(id);
        if (recent.size() > MOST_RECENT) {
            recent.removeFirst();
        }
    }

    /// Counts chunks that a push skipped as written.
    public void countSkipped(List<ChunkRef> refs) {
        traffic.written(refs.stream().mapToLong(ChunkRef::length).sum());
    }

    private void store(byte[] data, List<Identified> batch) {
        traffic.written(dataBytes(batch));
        List<ChunkId> ids =
                batch.stream().map(chunk -> chunk.ref().secret().id()).toList();
        DedupClaims.Unknown unknown = findUnknown(ids);
        if (!unknown.places().isEmpty()) {
            long bytes = unknown.places().stream()
                    .mapToLong(place ->
                            pool.dispersed(batch.get(place).ref().length()) + (long) BOOKKEEPING_A_SHARE * pool.n())
                    .sum();
            MemoryBudget.Reservation memory = budget.tryReserve(bytes);
            Runnable filling = () -> {
                if (memory != null) {
                    stage.hold(memory);
                }
                disperse(data, batch, ids, packer.claims().claim(ids, unknown, tenant, stage, reliedOn::add));
            };
            while (!stage.fill(filling)) {
                nextStage(); // Another write needed it, and began its upload.
            }
            unknown.places().forEach(place -> remember(ids.get(place)));
            if (memory == null || stage.blobLength() >= packer.fullLength()) {
                nextStage();
            }
            awaitSent(memory == null ? 0 : PACKS_IN_FLIGHT);
            packer.pace(stage, followsFull);
            forgetStored();
        }
    }

    private List<Identified> identify(int offset, List<HashedChunk> pieces) {
        byte[] keys;
        try {
            keys = pool.keySource(packer.kind())
                    .keysFor(
                            tenant.number(),
                            Bytes.concat(
                                    pieces.stream().map(HashedChunk::request).toArray(byte[][]::new)));
        } catch (IOException e) {
            throw new StoreException(StoreException.Reason.UNAVAILABLE, String.valueOf(e.getMessage()), e);
        }
        byte[] scope = pool.secretScope(tenant);
        List<Identified> batch = new ArrayList<>(pieces.size());
        int at = offset;
        for (HashedChunk piece : pieces) {
            Secret secret =
                    Secret.derive(keys, batch.size() * KeySource.BYTES, packer.kind(), piece.fingerprint(), scope);
            batch.add(
                    new Identified(at, piece.fingerprint(), new ChunkRef(secret, piece.fingerprint(), piece.length())));
            at += piece.length();
        }
        return batch;
    }

    private void disperse(byte[] data, List<Identified> batch, List<ChunkId> ids, List<Integer> places) {
        DispersedChunk[] chunks = new DispersedChunk[places.size()];
        List<TenantId> owners = List.of(tenant);
        ChunkCodec codec = pool.codec(packer.kind());
        host.compute(chunks.length, i -> {
            Identified chunk = batch.get(places.get(i));
            ChunkRef ref = chunk.ref();
            byte[][] shares =
                    codec.encode(ref.secret(), chunk.fingerprint(), data, chunk.offset(), ref.length(), host.random());
            chunks[i] =
                    new DispersedChunk(new PackTable.Entry(ids.get(places.get(i)), shares[0].length, owners), shares);
        });
        for (DispersedChunk chunk : chunks) {
            stage.add(chunk);
        }
        traffic.fresh(dataBytes(Lists.transform(places, batch::get)));
    }

    private long dataBytes(List<Identified> chunks) {
        return packer.kind() == ChunkKind.DATA
                ? chunks.stream().mapToLong(chunk -> chunk.ref().length()).sum()
                : 0;
    }

    /// Begins the uploads that this write needs, without waiting.
    public void flush() {
        nextStage();
        reliedOn.forEach(packer::send);
    }

    public void await() {
        awaitSent(0);
        reliedOn.forEach(this::join);
        reliedOn.clear();
    }

    private void nextStage() {
        followsFull = stage.blobLength() >= packer.fullLength();
        packer.send(stage);
        sent.add(stage);
        stage = new Stage();
    }

    private void awaitSent(int mayRemain) {
        while (sent.size() > mayRemain
                || (!sent.isEmpty() && sent.getFirst().stored().isDone())) {
            join(sent.getFirst());
            sent.removeFirst();
        }
    }

    private void forgetStored() {
        reliedOn.removeIf(other -> other.stored().state() == Future.State.SUCCESS);
    }

    private void join(Stage awaited) {
        host.join(awaited.stored(), PACK_LIMIT, "the clouds to take a pack");
    }

    @Override
    public void close() {
        packer.abandon(stage);
    }
}
