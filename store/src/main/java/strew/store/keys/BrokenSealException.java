package strew.store.keys;

import java.io.IOException;

/// A sealed blob did not open. The message completes a sentence that begins with the blob's name.
public final class BrokenSealException extends IOException {
    private enum Kind {
        DAMAGED,
        RETIRED,
        FOREIGN
    }

    private final Kind kind;

    private BrokenSealException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    static BrokenSealException ofDamage() {
        return new BrokenSealException(Kind.DAMAGED, "is damaged");
    }

    static BrokenSealException ofRetiredKey() {
        return new BrokenSealException(Kind.RETIRED, "is sealed under a retired key");
    }

    /// For a blob that may be sound, but is from another store, a newer key or a newer strew.
    static BrokenSealException ofForeignBlob(String message) {
        return new BrokenSealException(Kind.FOREIGN, message);
    }

    /// Whether the blob opened, but under a retired key, which is no longer trusted.
    public boolean retired() {
        return kind == Kind.RETIRED;
    }

    /// Whether it is corrupt or forged, and not something that another store or a newer strew wrote.
    public boolean damaged() {
        return kind != Kind.FOREIGN;
    }
}
