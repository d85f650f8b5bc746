package strew.store.keys;

import java.io.IOException;

/// A sealed blob did not open. The message completes a sentence that begins with the blob's name.
public final class BrokenSealException extends IOException {
    static final String DAMAGED = "is damaged";
    static final String RETIRED = "is sealed under a retired key";

    BrokenSealException(String message) {
        super(message);
    }

    /// Whether it opened, but under a key that is no longer believed.
    public boolean retired() {
        return RETIRED.equals(getMessage());
    }

    /// Whether it is mere noise or a forgery, and not something that another store or a newer strew wrote.
    public boolean damaged() {
        return DAMAGED.equals(getMessage()) || retired();
    }
}
