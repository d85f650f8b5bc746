package strew.store.alarm;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import strew.store.History;
import strew.store.StoreException;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.objects.BucketRecord;
import strew.store.objects.Expiry;
import strew.store.objects.KeyRows;
import strew.store.objects.ObjectRecord;
import strew.store.objects.Version;
import strew.store.usage.StoreClock;

/// Reads a bucket's stays from its objects and its history.
final class BucketStays implements Stays {
    private static final int MOST_WAITING = 1000;

    private final View catalog;
    private final BucketRecord bucket;
    private final StoreClock clock;
    private final long rulesSet;

    BucketStays(View catalog, BucketRecord bucket, StoreClock clock) {
        this.catalog = catalog;
        this.bucket = bucket;
        this.clock = clock;
        this.rulesSet =
                corrected(Expiry.rulesSet(catalog, bucket).orElse(clock.now().toEpochMilli()));
    }

    @Override
    public void forEach(Consumer<Stay> visitor) {
        PeekingIterator<KeyRows.Item> items = Iterators.peekingIterator(KeyRows.under(catalog, bucket, ""));
        long replacedAt = 0;
        while (items.hasNext()) {
            if (Thread.currentThread().isInterrupted()) {
                throw new StoreException(StoreException.Reason.UNAVAILABLE, "The store is closing.");
            }
            replacedAt = visitKey(items, replacedAt, visitor);
        }
    }

    /// Gives the time at which the next key took this one's place, or zero. `tookOver` is that time for this key.
    private long visitKey(PeekingIterator<KeyRows.Item> items, long tookOver, Consumer<Stay> visitor) {
        String key = items.peek().key();
        ObjectRecord current = isCurrent(items.peek()) ? items.next().record() : null;
        if (current != null) {
            visitor.accept(new Stay(
                    Math.max(tookOver, corrected(current.arrivedAt())),
                    Long.MAX_VALUE,
                    current.size(),
                    End.NONE,
                    null));
        }
        // A version that was made older, and then deleted, has two rows. The earlier one, which is read last, counts.
        Map<Version, Stay> waiting = new LinkedHashMap<>();
        while (items.hasNext() && items.peek().key().equals(key)) {
            ObjectRecord record = items.next().record();
            ObjectRecord.Removal removal = record.removal();
            if (removal == null
                    || record.version().marker()
                    || (removal.kept() && current != null && current.version().equals(record.version()))) {
                continue;
            }
            long arrived = corrected(record.arrivedAt());
            long left = corrected(removal.time());
            Stay stay = new Stay(arrived, left, record.size(), endOf(removal.cause(), arrived, left, current), removal);
            Stay later = waiting.size() < MOST_WAITING ? waiting.put(record.version(), stay) : stay;
            if (later != null && (!removal.kept() || waiting.size() >= MOST_WAITING)) {
                visitor.accept(later);
            }
        }
        boolean renamed = current == null && items.hasNext() && continues(items.peek(), key);
        long replacedAt = 0;
        for (Stay stay : waiting.values()) {
            if (renamed
                    && stay.end() == End.DELETED
                    && corrected(items.peek().record().arrivedAt()) > stay.arrived()) {
                replacedAt = Math.max(replacedAt, stay.left());
                visitor.accept(new Stay(stay.arrived(), stay.left(), stay.size(), End.OVERWRITTEN, stay.removal()));
            } else {
                visitor.accept(stay);
            }
        }
        return replacedAt;
    }

    private End endOf(History.Cause cause, long arrived, long left, @Nullable ObjectRecord current) {
        if (current != null && current.restored() != null && corrected(current.restored()) >= left) {
            return End.NONE;
        }
        return switch (cause) {
            case DELETE -> End.DELETED;
            case OVERWRITE -> End.OVERWRITTEN;
            // A client can delete by a rule too. What was written under the rules was meant to expire.
            case LIFECYCLE -> arrived < rulesSet ? End.DELETED : End.NONE;
            case AMEND, REWIND -> End.NONE;
        };
    }

    /// Ransomware often puts `a.txt.locked` in the place of `a.txt`.
    private static boolean continues(KeyRows.Item next, String key) {
        return isCurrent(next) && next.key().startsWith(key + ".");
    }

    private static boolean isCurrent(KeyRows.Item item) {
        return Table.OBJECT.holds(item.row());
    }

    private long corrected(long recorded) {
        return clock.corrected(Instant.ofEpochMilli(recorded)).toEpochMilli();
    }
}
