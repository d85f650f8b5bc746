/// Checks the configuration against what the store already has: its keys, clouds and pools.
@NullMarked
package strew.store.setup;

import org.jspecify.annotations.NullMarked;
