package strew.gateway.terminal;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/// Puts an expected failure into a sentence for the user.
public final class ErrorMessages {
    private ErrorMessages() {}

    public static String sentence(Throwable expected) {
        return switch (expected) {
            case NoSuchFileException e -> e.getFile() + " does not exist.";
            case AccessDeniedException e -> "Permission to use " + e.getFile() + " was denied.";
            case FileAlreadyExistsException e -> e.getFile() + " is in the way: it is not a directory.";
            case FileSystemException e -> "Cannot use " + e.getMessage() + ".";
            default -> String.valueOf(expected.getMessage());
        };
    }
}
