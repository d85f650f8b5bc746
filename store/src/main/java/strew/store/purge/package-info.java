/// Erases what has been deleted from every place that an ordinary collection leaves it in.
@NullMarked
package strew.store.purge;

import org.jspecify.annotations.NullMarked;
