package strew.store.journal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// Gets a durable state by waiting for a flush, for one thread at a time. Keeps no snapshot open, because that would
/// block PostgreSQL's vacuum.
final class OnDemandView implements ViewSource {
    private final AtomicReference<@Nullable CompletableFuture<ReadView>> wanted = new AtomicReference<>();

    @Override
    public void offer(ReadView state) {
        CompletableFuture<ReadView> asked = wanted.getAndSet(null);
        if (asked != null && state.retain() && !asked.complete(state)) {
            state.close();
        }
    }

    @Override
    public ReadView latest(Runnable flush) {
        var state = new CompletableFuture<ReadView>();
        wanted.set(state);
        try {
            flush.run();
            return state.resultNow();
        } catch (RuntimeException e) {
            if (!state.cancel(false)) {
                state.resultNow().close();
            }
            throw e;
        }
    }
}
