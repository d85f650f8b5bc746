package strew.gateway.terminal;

/// A command cannot go on. The message is one sentence that says why, and holds no secret.
public final class CommandException extends RuntimeException {
    public CommandException(String message) {
        super(message);
    }
}
