package strew.store.journal;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// The requests of a gateway with a catalog of its own. They never wait, so the latest state is kept for them.
final class RetainedView implements ViewSource {
    private final AtomicReference<@Nullable ReadView> kept;

    /// Call it before any transaction runs.
    RetainedView(Outbox outbox) {
        kept = new AtomicReference<>(
                new ReadView(outbox.shippedSnapshot(), outbox.state().head()));
    }

    @Override
    public boolean take(ReadView state) {
        ReadView earlier = kept.get();
        if (earlier == null || !kept.compareAndSet(earlier, state)) {
            throw Shipper.closedError();
        }
        earlier.close();
        return true;
    }

    @Override
    public ReadView latest(Runnable ship) {
        while (true) {
            ReadView current = kept.get();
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
        Optional.ofNullable(kept.getAndSet(null)).ifPresent(ReadView::close);
    }
}
