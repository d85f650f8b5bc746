package strew.gateway.push;

import static strew.gateway.config.Units.formatSize;

import java.util.HashSet;
import java.util.Set;
import strew.gateway.terminal.Terminal;
import strew.gateway.terminal.Text;

/// A push's bar and its notes, on standard error. Input may be a pipe, so only that stream need be a terminal.
public final class PushProgress implements Pusher.Listener, AutoCloseable {
    private static final int WIDTH = 30;
    private static final int MOST_NOTES = 100;
    private static final String ERASE = "\r\033[K";

    private final boolean terminal = Terminal.isStandardError();
    private final Set<String> said = new HashSet<>();
    private long total;
    private long done;
    private boolean shown;

    boolean visible() {
        return terminal;
    }

    synchronized void expect(long bytes) {
        total += Math.max(0, bytes);
    }

    @Override
    public synchronized void stored(long bytes) {
        done += bytes;
        if (terminal) {
            int filled = total == 0 ? 0 : (int) Math.min(WIDTH, WIDTH * done / total);
            System.err.print(ERASE
                    + (total == 0
                            ? formatSize(done)
                            : "[%s%s] %s of %s"
                                    .formatted(
                                            "#".repeat(filled),
                                            ".".repeat(WIDTH - filled),
                                            formatSize(done),
                                            formatSize(total))));
            shown = true;
        }
    }

    @Override
    public synchronized void note(String sentence) {
        if (said.size() < MOST_NOTES && said.add(sentence)) {
            say(sentence);
        }
    }

    synchronized void say(String sentence) {
        clear();
        System.err.println(Text.printable(sentence));
    }

    @Override
    public void close() {
        clear();
    }

    public synchronized void clear() {
        System.err.print(shown ? ERASE : "");
        shown = false;
    }
}
