/// The data directory: its files and lock, the root credentials, exports, and rebuilding it in a recovery.
@NullMarked
package strew.gateway.datadir;

import org.jspecify.annotations.NullMarked;
