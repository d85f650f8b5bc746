/// How requests leave this machine: through which proxy, and trusting which certificate authorities.
@NullMarked
package strew.cloud.net;

import org.jspecify.annotations.NullMarked;
