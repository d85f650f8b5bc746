package strew.store.journal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// One thread at a time, which waits for a round. No state is kept: in a database, that would hold up its upkeep.
final class Asker implements Audience {
    private final AtomicReference<@Nullable CompletableFuture<Published>> wanted = new AtomicReference<>();

    @Override
    public boolean take(Published state) {
        CompletableFuture<Published> asked = wanted.getAndSet(null);
        return asked != null && asked.complete(state);
    }

    @Override
    public Published latest(Runnable ship) {
        var state = new CompletableFuture<Published>();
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
