package strew.gateway.cli;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Configuration;
import strew.gateway.monitor.Checkup;
import strew.store.Store;
import strew.store.StoreException;

/// Looks for clouds that would fail together, an export that is missing or out of date, and files with which the next
/// start would fail. It reads the files anew each time, since they can change while the server runs.
final class Advice {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final String START_FAILS = "The next start would fail. ";
    private static final String SLOW =
            "The configuration and the export could not be checked: a disk or a new cloud does not answer.";

    private final DataDirectory directory;
    private final Map<String, String> environment;
    private final Store store;
    private final ExportStatus export;
    private final NextStart nextStart;
    private CompletableFuture<Checkup> latest = CompletableFuture.completedFuture(Checkup.WELL);
    private boolean queued;
    private long beganAt;
    private volatile Checkup last = Checkup.WELL;

    Advice(
            DataDirectory directory,
            Map<String, String> environment,
            Store store,
            ExportStatus export,
            NextStart nextStart) {
        this.directory = directory;
        this.environment = environment;
        this.store = store;
        this.export = export;
        this.nextStart = nextStart;
    }

    /// Gives a look that begins after this call. A dead mount blocks whoever looks at it, so only one look runs at a
    /// time, and nobody waits long for it.
    synchronized CompletableFuture<Checkup> ask() {
        if (latest.isDone()) {
            beganAt = System.nanoTime();
        }
        if (!queued) {
            queued = true;
            latest = latest.handleAsync(
                    (_, _) -> look(), Thread.ofPlatform().daemon().name("advice")::start);
        }
        return latest.copy()
                .completeOnTimeout(
                        new Checkup(last.export(), last.start(), last.kits(), List.of(SLOW)),
                        PATIENCE.toNanos() - (System.nanoTime() - beganAt),
                        TimeUnit.NANOSECONDS);
    }

    private Checkup look() {
        synchronized (this) {
            queued = false;
            beganAt = System.nanoTime();
        }
        Configuration configuration;
        try {
            configuration = Configuration.read(directory.config(), environment);
        } catch (IOException | ConfigException e) {
            last = new Checkup(last.export(), START_FAILS + Failures.sentence(e), last.kits(), List.of());
            return last;
        }
        last = new Checkup(
                exportProblem(configuration),
                startProblem(configuration),
                configuration.kitExpiries(),
                configuration.sharedFates());
        return last;
    }

    private @Nullable String exportProblem(Configuration configuration) {
        try {
            return store.setup().readOnly()
                    ? null
                    : export.problem(configuration).orElse(null);
        } catch (IOException | ConfigException | CommandException | StoreException e) {
            return catalogFailed(e) ? last.export() : "No export can be made or checked. " + Failures.sentence(e);
        }
    }

    private @Nullable String startProblem(Configuration configuration) {
        try {
            nextStart.check(configuration);
            return null;
        } catch (IOException | ConfigException | CommandException | StoreException e) {
            return catalogFailed(e) ? last.start() : START_FAILS + Failures.sentence(e);
        }
    }

    /// That says nothing of the files, and has an alert of its own.
    private boolean catalogFailed(Exception failure) {
        return failure instanceof StoreException e
                && (e.reason() != StoreException.Reason.REFUSED || store.stopped() || !store.reachesCatalog());
    }
}
