package strew.store.journal;

import java.util.concurrent.atomic.AtomicInteger;
import strew.store.catalog.Snapshot;
import strew.store.catalog.View;
import strew.store.journal.log.SegmentId;

/// A snapshot of the catalog that readers share. It counts its users, and the last one closes the snapshot.
public final class ReadView implements AutoCloseable {
    private final Snapshot snapshot;
    private final View view;
    private final SegmentId link;
    private final AtomicInteger users;

    ReadView(Snapshot snapshot, SegmentId link) {
        this(snapshot, new CachingView(snapshot), link, new AtomicInteger(1));
    }

    private ReadView(Snapshot snapshot, View view, SegmentId link, AtomicInteger users) {
        this.snapshot = snapshot;
        this.view = view;
        this.link = link;
        this.users = users;
    }

    /// The same state through another view. The caller closes that in place of this.
    ReadView seenThrough(View other) {
        return new ReadView(snapshot, other, link, users);
    }

    public View view() {
        return view;
    }

    SegmentId link() {
        return link;
    }

    /// Adds a user, unless the last one has gone.
    boolean retain() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    @Override
    public void close() {
        if (users.decrementAndGet() == 0) {
            snapshot.close();
        }
    }
}
