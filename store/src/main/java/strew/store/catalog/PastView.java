package strew.store.catalog;

import java.util.Set;

/// Rows as they were at a past time.
public interface PastView extends Lookup {
    /// The keys under a prefix that have been written since, in order. Some may have their old value again.
    Set<Key> changed(Key prefix);
}
