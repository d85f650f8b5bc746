package strew.codec.deflate;

import org.jspecify.annotations.Nullable;

/// A section does not give the bytes that it stands for.
public final class BadSectionException extends Exception {
    private static final long serialVersionUID = 1;

    BadSectionException(String why, @Nullable Throwable cause) {
        super(why, cause);
    }
}
