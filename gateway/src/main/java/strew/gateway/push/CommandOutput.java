package strew.gateway.push;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;

/// A command's standard output, which ends only if the command exits with 0, and otherwise fails with [Failed].
///
/// The first read starts the command, so a push that is refused at the outset runs nothing.
public final class CommandOutput extends InputStream {
    /// The command failed, so what was read must be discarded.
    static final class Failed extends IOException {
        private Failed(String what) {
            super(what + ", so nothing was stored.");
        }
    }

    private final ProcessBuilder command;
    private final String name;
    private List<Process> pipeline = List.of();
    private volatile boolean closed;

    /// The command shares this process's standard input and standard error.
    public CommandOutput(ProcessBuilder command) {
        this.command = command.redirectInput(Redirect.INHERIT).redirectError(Redirect.INHERIT);
        this.name = command.command().getFirst();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        List<Process> processes = start();
        int count = processes.getLast().getInputStream().read(into, offset, length);
        if (count < 0) {
            requireSuccess(processes.getFirst(), name);
            requireSuccess(processes.getLast(), "cat");
            requireOpen(); // A command that is told to stop may exit with 0.
        }
        return count;
    }

    private synchronized List<Process> start() throws Failed {
        requireOpen();
        if (pipeline.isEmpty()) {
            try {
                // Java closes a pipe when its process exits. With cat between, what the command's children write after
                // that is still read, as in a shell.
                pipeline = ProcessBuilder.startPipeline(
                        List.of(command, new ProcessBuilder("cat").redirectError(Redirect.INHERIT)));
            } catch (IOException e) {
                throw new Failed(String.valueOf(e.getMessage()).strip());
            }
        }
        return pipeline;
    }

    private void requireOpen() throws Failed {
        if (closed) {
            throw new Failed("\"%s\" was stopped".formatted(name));
        }
    }

    private static void requireSuccess(Process process, String name) throws IOException {
        try {
            if (process.waitFor() != 0) {
                throw new Failed("\"%s\" exited with %d".formatted(name, process.exitValue()));
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The push was stopped.");
        }
    }

    /// Asks a command that still runs to stop, with all that it has started. Any thread may call it.
    @Override
    public synchronized void close() {
        closed = true;
        for (Process process : pipeline) {
            if (process.isAlive()) {
                List<ProcessHandle> descendants = process.descendants().toList();
                process.toHandle().destroy();
                descendants.forEach(ProcessHandle::destroy);
            }
        }
    }
}
