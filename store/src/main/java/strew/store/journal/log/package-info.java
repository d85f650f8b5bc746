/// The journal's blobs on the clouds: segments, checkpoints, epoch markers and the writer's lease. Reads no catalog.
@NullMarked
package strew.store.journal.log;

import org.jspecify.annotations.NullMarked;
