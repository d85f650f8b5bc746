package strew.store.journal;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// Keeps the latest durable state open, so that reads of an embedded catalog never wait for a flush.
final class RetainedView implements ViewSource {
    private final AtomicReference<@Nullable ReadView> kept;

    /// Call it before any transaction runs.
    RetainedView(Outbox outbox) {
        kept = new AtomicReference<>(
                new ReadView(outbox.shippedSnapshot(), outbox.state().head()));
    }

    @Override
    public void offer(ReadView state) {
        state.retain();
        ReadView earlier = kept.get();
        if (earlier == null || !kept.compareAndSet(earlier, state)) {
            state.close();
            throw Shipper.closedError();
        }
        earlier.close();
    }

    @Override
    public ReadView latest(Runnable flush) {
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
