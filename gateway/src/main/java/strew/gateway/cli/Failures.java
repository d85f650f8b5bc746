package strew.gateway.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;
import strew.gateway.admin.AdminClient;
import strew.gateway.config.ConfigException;
import strew.store.StoreException;

/// Turns what a command throws into a sentence and an exit code. Only a bug gets a stack trace.
final class Failures {
    /// The exit code of a change that may yet take effect.
    static final int PENDING = 3;

    private Failures() {}

    static int wrongUsage(ParameterException failure, String[] arguments) {
        CommandLine command = failure.getCommandLine();
        if (arguments.length == 0) {
            command.usage(command.getErr());
            return ExitCode.USAGE;
        }
        say(command, String.valueOf(failure.getMessage()));
        if (!UnmatchedArgumentException.printSuggestions(failure, command.getErr())) {
            command.getErr()
                    .printf("See \"%s --help\".%n", command.getCommandSpec().qualifiedName());
        }
        return ExitCode.USAGE;
    }

    static int failed(Exception failure, CommandLine command) throws Exception {
        Throwable cause = failure instanceof UncheckedIOException ? requireNonNull(failure.getCause()) : failure;
        if (!(cause instanceof IOException
                || cause instanceof CommandException
                || cause instanceof ConfigException
                || cause instanceof StoreException)) {
            throw failure;
        }
        say(command, sentence(cause));
        LoggerFactory.getLogger(Failures.class).debug("The command failed.", failure);
        return cause instanceof AdminClient.Refused refused && refused.pending() ? PENDING : ExitCode.SOFTWARE;
    }

    static String sentence(Throwable expected) {
        return switch (expected) {
            case NoSuchFileException e -> e.getFile() + " does not exist.";
            case AccessDeniedException e -> "Permission to use " + e.getFile() + " was denied.";
            case FileAlreadyExistsException e -> e.getFile() + " is in the way: it is not a directory.";
            case FileSystemException e -> "Cannot use " + e.getMessage() + ".";
            default -> String.valueOf(expected.getMessage());
        };
    }

    private static void say(CommandLine command, String sentence) {
        command.getErr().println("strew: " + Text.printable(sentence));
    }
}
