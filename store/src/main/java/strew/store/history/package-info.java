/// Listing what has been removed, rewinding a bucket, and letting history expire.
@NullMarked
package strew.store.history;

import org.jspecify.annotations.NullMarked;
