package strew.store.journal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// One thread at a time, which waits for a round. No state is kept: in a database, that would hold up its maintenance.
final class OnDemandView implements ViewSource {
    private final AtomicReference<@Nullable CompletableFuture<ReadView>> wanted = new AtomicReference<>();

    @Override
    public boolean take(ReadView state) {
        CompletableFuture<ReadView> asked = wanted.getAndSet(null);
        return asked != null && asked.complete(state);
    }

    @Override
    public ReadView latest(Runnable ship) {
        var state = new CompletableFuture<ReadView>();
        wanted.set(state);
        try {
            ship.run();
            return state.resultNow();
        } catch (RuntimeException e) {
            if (!state.cancel(false)) {
                state.resultNow().close();
            }
            throw e;
        }
    }
}
