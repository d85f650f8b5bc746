/// What commands and the server print: tables, progress, error messages and the log. Also signals.
@NullMarked
package strew.gateway.terminal;

import org.jspecify.annotations.NullMarked;
