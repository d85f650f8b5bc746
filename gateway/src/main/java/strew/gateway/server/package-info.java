/// A running gateway: opens the store, serves both ports, and checks the gateway's own files meanwhile.
@NullMarked
package strew.gateway.server;

import org.jspecify.annotations.NullMarked;
