/// Finds missing and damaged blobs and rebuilds them: scrub, repair, draining the spool, and replacing a cloud.
@NullMarked
package strew.store.repair;

import org.jspecify.annotations.NullMarked;
