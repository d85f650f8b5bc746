/// The server's side of `strew push`. A chunk is skipped only as part of an object that the caller may read, or with a
/// proof that they hold its bytes: a fingerprint alone grants no access.
@NullMarked
package strew.gateway.s3.push;

import org.jspecify.annotations.NullMarked;
