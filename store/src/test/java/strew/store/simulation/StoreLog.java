package strew.store.simulation;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/// Sends the store's log to a world's, until it is closed.
final class StoreLog extends Handler implements AutoCloseable {
    private static final Logger LOGGER = Logger.getLogger("strew.store");

    private final World world;

    StoreLog(World world) {
        this.world = world;
        LOGGER.setUseParentHandlers(false);
        LOGGER.addHandler(this);
    }

    /// The store logs an error only for a bug in its background work, which no request would show.
    @Override
    public void publish(LogRecord line) {
        world.note(line.getMessage());
        if (line.getLevel().equals(Level.SEVERE)) {
            world.fail(new AssertionError(line.getMessage() + " " + line.getThrown(), line.getThrown()));
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        LOGGER.removeHandler(this);
        LOGGER.setUseParentHandlers(true);
    }
}
