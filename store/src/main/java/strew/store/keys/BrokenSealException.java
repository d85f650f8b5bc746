package strew.store.keys;

import java.io.IOException;

/// A sealed blob did not open. The message completes a sentence that begins with the blob's name.
public final class BrokenSealException extends IOException {
    static final String DAMAGED = "is damaged";
    static final String RETIRED = "is sealed under a retired key";

    BrokenSealException(String message) {
        super(message);
    }

    /// Whether the blob opened, but under a retired key, which is no longer trusted.
    public boolean retired() {
        return RETIRED.equals(getMessage());
    }

    /// Whether it is corrupt or forged, and not something that another store or a newer strew wrote.
    public boolean damaged() {
        return DAMAGED.equals(getMessage()) || retired();
    }
}
