/// What an S3 request says. Calls no store.
@NullMarked
package strew.gateway.s3.protocol;

import org.jspecify.annotations.NullMarked;
