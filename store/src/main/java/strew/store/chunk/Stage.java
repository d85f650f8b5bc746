package strew.store.chunk;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import strew.store.pack.DispersedChunk;
import strew.store.runtime.MemoryBudget;

/// One writer's new chunks, in order, until they go into a pack.
///
/// A writer keeps its chunks together so that they read back in few requests. Another writer that needs one of them
/// relies on this stage instead of storing a second copy, and may begin its upload.
final class Stage {
    private final Lock lock = new ReentrantLock();
    private final List<DispersedChunk> chunks = new ArrayList<>();
    private final List<MemoryBudget.Reservation> memory = new ArrayList<>();
    private final List<DedupClaims.Claim> claims = new ArrayList<>();
    private final CompletableFuture<Void> stored = new CompletableFuture<>();
    private final AtomicInteger blobLength = new AtomicInteger();
    private UploadQueue.@Nullable Turn turn;
    private boolean closed;
    private boolean reliedOn;

    /// Runs `filling` unless the stage has been closed, and keeps it open meanwhile.
    boolean fill(Runnable filling) {
        lock.lock();
        try {
            if (!closed) {
                filling.run();
            }
            return !closed;
        } finally {
            lock.unlock();
        }
    }

    /// From within [#fill].
    void add(DispersedChunk chunk) {
        chunks.add(chunk);
        blobLength.addAndGet(chunk.entry().length());
    }

    /// From within [#fill]. The memory is given back when the stage ends.
    void hold(MemoryBudget.Reservation reservation) {
        memory.add(reservation);
    }

    /// Its place in the queue, which it takes at the first call and gives up when it ends. From within [#fill], or by
    /// whoever closed it.
    UploadQueue.Turn turnIn(UploadQueue queue) {
        if (turn == null) {
            turn = queue.join();
        }
        return turn;
    }

    /// Takes no more chunks. Returns true to exactly one caller, which must then upload or drop it.
    boolean close() {
        lock.lock();
        try {
            boolean first = !closed;
            closed = true;
            return first;
        } finally {
            lock.unlock();
        }
    }

    /// Guarded by the pool's [DedupClaims].
    List<DedupClaims.Claim> claims() {
        return claims;
    }

    /// Guarded by the pool's [DedupClaims].
    void markReliedOn() {
        reliedOn = true;
    }

    /// Guarded by the pool's [DedupClaims].
    boolean reliedOn() {
        return reliedOn;
    }

    /// Whether every chunk that it claimed is in it: not so if its writer failed in between.
    boolean complete() {
        return claims.size() == chunks.size();
    }

    List<DispersedChunk> chunks() {
        return chunks;
    }

    int blobLength() {
        return blobLength.get();
    }

    CompletableFuture<Void> stored() {
        return stored;
    }

    void end(@Nullable Throwable failure) {
        chunks.clear();
        claims.clear();
        memory.forEach(MemoryBudget.Reservation::close);
        if (turn != null) {
            turn.close();
        }
        if (failure == null) {
            stored.complete(null);
        } else {
            stored.completeExceptionally(failure);
        }
    }
}
