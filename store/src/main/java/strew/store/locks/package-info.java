/// Renewing provider locks, and telling how far they protect the store.
@NullMarked
package strew.store.locks;

import org.jspecify.annotations.NullMarked;
