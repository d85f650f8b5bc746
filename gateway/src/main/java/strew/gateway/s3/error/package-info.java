/// S3's errors, and how the store's and the server's failures map to them.
@NullMarked
package strew.gateway.s3.error;

import org.jspecify.annotations.NullMarked;
