/// Deduplicating chunks against blocks, and gathering the new ones into blocks.
@NullMarked
package strew.store.block;

import org.jspecify.annotations.NullMarked;
