package strew.store.journal;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// The requests of a gateway with a catalog of its own. They never wait, so the latest state is kept for them.
final class Readers implements Audience {
    private final AtomicReference<@Nullable Published> kept;

    /// Call it before any transaction runs.
    Readers(Outbox outbox) {
        kept = new AtomicReference<>(
                new Published(outbox.shippedSnapshot(), outbox.state().head()));
    }

    @Override
    public boolean take(Published state) {
        Published earlier = kept.get();
        if (earlier == null || !kept.compareAndSet(earlier, state)) {
            throw Shipper.closedError();
        }
        earlier.close();
        return true;
    }

    @Override
    public Published latest(Runnable ship) {
        while (true) {
            Published current = kept.get();
            if (current == null) {
                throw Shipper.closedError();
            }
            if (current.retain()) {
                return current;
            }
        }
    }

    @Override
    public void close() {
        Optional.ofNullable(kept.getAndSet(null)).ifPresent(Published::close);
    }
}
