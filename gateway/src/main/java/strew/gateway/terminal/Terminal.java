package strew.gateway.terminal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/// Whether a person is at the other end.
public final class Terminal {
    private Terminal() {}

    /// Present when both input and output are a terminal.
    public static Optional<Console> console() {
        return Optional.ofNullable(System.console()).filter(Console::isTerminal);
    }

    /// Whether only a person sees standard output. A container's runtime logs its terminal too.
    public static boolean isPrivate() {
        return console().isPresent() && System.getenv("container") == null;
    }

    /// Asks at the terminal itself, since standard input may be a pipe that holds a file. The default is no.
    public static boolean confirms(String question) {
        System.err.print(question + " [y/N] ");
        try (var keyboard = Files.newBufferedReader(Path.of("/dev/tty"), ISO_8859_1)) {
            return requireNonNullElse(keyboard.readLine(), "").strip().matches("(?i)y|yes");
        } catch (IOException e) {
            throw new CommandException("The terminal cannot be read: use --yes to go on without a question.");
        }
    }

    /// Whether standard error is a terminal. Java cannot ask that of one stream, so the launcher does.
    public static boolean isStandardError() {
        return Boolean.getBoolean("strew.terminal");
    }
}
