package strew.gateway.cli;

import java.io.Console;
import java.util.Optional;

/// Whether a person is at the other end.
final class Terminal {
    private Terminal() {}

    /// Present when both input and output are a terminal.
    static Optional<Console> console() {
        return Optional.ofNullable(System.console()).filter(Console::isTerminal);
    }

    /// Whether only a person sees standard output. A container's runtime logs its terminal too.
    static boolean isPrivate() {
        return console().isPresent() && System.getenv("container") == null;
    }

    /// Whether standard error is a terminal. Java cannot ask that of one stream, so the launcher does.
    static boolean takesErrors() {
        return Boolean.getBoolean("strew.terminal");
    }
}
