package strew.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/// Standard input and output, which `-` stands for wherever a command takes a file. `./-` is a file of that name.
public final class StandardStreams {
    private static final int MOST_BYTES = 1 << 20;

    private static byte @Nullable [] input;

    private StandardStreams() {}

    public static boolean isDash(@Nullable Path file) {
        return file != null && file.toString().equals("-");
    }

    /// What a message calls a file that is read.
    public static String inputName(Path file) {
        return isDash(file) ? "Standard input" : file.toString();
    }

    /// All of standard input. It is kept, since a server reads its configuration more than once.
    public static synchronized byte[] read() throws IOException {
        if (input == null) {
            input = System.in.readNBytes(MOST_BYTES + 1);
        }
        if (input.length == 0) {
            throw new ConfigException("Standard input is empty: check the command that was to write it.");
        }
        if (input.length > MOST_BYTES) {
            throw new ConfigException("Standard input is over 1 MiB, which is too long for a configuration or a key.");
        }
        return input.clone();
    }

    /// From now on [System#out] goes to standard error, so that standard output holds only what [#write] is given.
    public static void reserveOutput() {
        System.setOut(System.err);
    }

    /// Unlike [System#out], fails on a closed pipe or a full disk.
    public static void write(String text) throws IOException {
        try {
            new FileOutputStream(FileDescriptor.out).write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new IOException("Cannot write to standard output: %s.".formatted(e.getMessage()), e);
        }
    }
}
