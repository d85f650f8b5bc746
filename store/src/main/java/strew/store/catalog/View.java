package strew.store.catalog;

import com.google.common.collect.AbstractIterator;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads keys and ranges of keys.
public interface View extends Lookup {
    /// The first `limit` rows from `from`, up to but not including `to`.
    List<Row> scan(Key from, Key to, int limit);

    /// Looks up many keys, at one moment if the catalog is shared, and otherwise in their order. The values are in that
    /// order, and null where absent.
    List<byte @Nullable []> getAll(List<Key> keys);

    /// Every row under a prefix, fetched a page at a time.
    default Iterable<Row> rows(Key prefix) {
        return rows(prefix, prefix.end());
    }

    /// Every row from `first`, up to but not including `to`, fetched a page at a time.
    default Iterable<Row> rows(Key first, Key to) {
        int pageSize = 128;
        return () -> new AbstractIterator<Row>() {
            private Iterator<Row> page = Collections.emptyIterator();
            private Key from = first;

            @Override
            protected @Nullable Row computeNext() {
                if (!page.hasNext()) {
                    page = scan(from, to, pageSize).iterator();
                }
                if (!page.hasNext()) {
                    return endOfData();
                }
                Row row = page.next();
                from = row.key().next();
                return row;
            }
        };
    }
}
