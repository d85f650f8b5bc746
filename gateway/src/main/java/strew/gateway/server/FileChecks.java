package strew.gateway.server;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Configuration;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.ExportStatus;
import strew.gateway.monitor.FileCheckResult;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.ErrorMessages;
import strew.store.Store;
import strew.store.StoreException;

/// Looks for clouds that would fail together, an export that is missing or out of date, and files with which the next
/// start would fail. It reads the files anew each time, since they can change while the server runs.
public final class FileChecks {
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final String START_FAILS = "The next start would fail. ";
    private static final String SLOW =
            "The configuration and the export could not be checked: a disk or a new cloud does not answer.";

    private final DataDirectory directory;
    private final Map<String, String> environment;
    private final Store store;
    private final ExportStatus export;
    private final RestartCheck nextStart;
    private CompletableFuture<FileCheckResult> latest = CompletableFuture.completedFuture(FileCheckResult.WELL);
    private boolean queued;
    private long beganAt;
    private volatile FileCheckResult last = FileCheckResult.WELL;

    public FileChecks(
            DataDirectory directory,
            Map<String, String> environment,
            Store store,
            ExportStatus export,
            RestartCheck nextStart) {
        this.directory = directory;
        this.environment = environment;
        this.store = store;
        this.export = export;
        this.nextStart = nextStart;
    }

    /// Gives a look that begins after this call. A dead mount blocks whoever looks at it, so only one look runs at a
    /// time, and nobody waits long for it.
    public synchronized CompletableFuture<FileCheckResult> ask() {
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
                        new FileCheckResult(last.export(), last.start(), last.kits(), List.of(SLOW)),
                        PATIENCE.toNanos() - (System.nanoTime() - beganAt),
                        TimeUnit.NANOSECONDS);
    }

    private FileCheckResult look() {
        synchronized (this) {
            queued = false;
            beganAt = System.nanoTime();
        }
        Configuration configuration;
        try {
            configuration = Configuration.read(directory.config(), environment);
        } catch (IOException | ConfigException e) {
            last = new FileCheckResult(last.export(), START_FAILS + ErrorMessages.sentence(e), last.kits(), List.of());
            return last;
        }
        last = new FileCheckResult(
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
            return catalogFailed(e) ? last.export() : "No export can be made or checked. " + ErrorMessages.sentence(e);
        }
    }

    private @Nullable String startProblem(Configuration configuration) {
        try {
            nextStart.check(configuration);
            return null;
        } catch (IOException | ConfigException | CommandException | StoreException e) {
            return catalogFailed(e) ? last.start() : START_FAILS + ErrorMessages.sentence(e);
        }
    }

    /// That says nothing of the files, and has an alert of its own.
    private boolean catalogFailed(Exception failure) {
        return failure instanceof StoreException e
                && (e.reason() != StoreException.Reason.REFUSED || store.stopped() || !store.reachesCatalog());
    }
}
