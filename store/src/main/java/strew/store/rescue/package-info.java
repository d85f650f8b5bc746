/// Brings a store back from its locked clouds as it was before a thief had it, and begins a new lineage.
@NullMarked
package strew.store.rescue;

import org.jspecify.annotations.NullMarked;
