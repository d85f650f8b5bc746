package strew.store.usage;

import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/// Counts objects' bytes on their way in and out.
public final class ObjectTraffic {
    private final LongAdder written = new LongAdder();
    private final LongAdder fresh = new LongAdder();
    private final LongAdder read = new LongAdder();

    public void written(long bytes) {
        written.add(bytes);
    }

    /// Counts written bytes that were not duplicates.
    public void fresh(long bytes) {
        fresh.add(bytes);
    }

    public void read(long bytes) {
        read.add(bytes);
    }

    public Totals totals(long millis, Map<String, Traffic> clouds) {
        long freshBytes = fresh.sum(); // First, so that it is never the larger.
        return new Totals(millis, written.sum(), freshBytes, read.sum(), clouds);
    }
}
