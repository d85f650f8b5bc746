/// The command line: one class for each command, which reads its options and prints its result.
@NullMarked
package strew.gateway.cli;

import org.jspecify.annotations.NullMarked;
