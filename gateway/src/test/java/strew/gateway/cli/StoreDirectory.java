package strew.gateway.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.Configuration;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.ExportStatus;
import strew.gateway.datadir.RootSecrets;
import strew.gateway.monitor.FileCheckResult;
import strew.gateway.server.FileChecks;
import strew.gateway.server.RestartCheck;
import strew.gateway.server.TransportOptions;
import strew.store.Store;

/// A data directory with a store that runs in this process, on four folders of which any three are enough.
public final class StoreDirectory implements AutoCloseable {
    public static final String POOL = "[[pool]]\nname = 'default'\nclouds = ['a', 'b', 'c', 'd']\nk = 3\n";
    public static final String CONFIG =
            "[tuning]\nlease = '100ms'\n" + cloud("a") + cloud("b") + cloud("c") + cloud("d") + POOL;

    public final DataDirectory directory;
    private @Nullable Store store;
    private @Nullable FileChecks advice;

    public StoreDirectory(Path root) throws IOException {
        directory = new DataDirectory(Files.createDirectories(root), null);
        configure(CONFIG);
    }

    public static String cloud(String name) {
        return "[[cloud]]\nname = '%1$s'\ntype = 'directory'\npath = 'clouds/%1$s'\n".formatted(name);
    }

    public void configure(String text) throws IOException {
        Files.writeString(directory.config(), text);
    }

    public Path path(String relative) {
        return directory.root().resolve(relative);
    }

    public Store start() throws IOException {
        close();
        Configuration configuration = directory.configuration(Map.of());
        Store opened = directory.openStore(configuration);
        store = opened;
        new RootSecrets(directory, Map.of()).save();
        advice = new FileChecks(
                directory,
                Map.of(),
                opened,
                new ExportStatus(directory, Map.of(), opened.setup()),
                new RestartCheck(directory, Map.of(), new TransportOptions(), opened, configuration));
        return opened;
    }

    /// Asks again while a look is too slow to be waited for.
    public FileCheckResult checkup() {
        FileCheckResult checkup;
        do {
            checkup = requireNonNull(advice).ask().join();
        } while (checkup.warnings().toString().contains("could not be checked"));
        return checkup;
    }

    /// Runs `strew export`, and gives why it refused, or "".
    String export(Path file) {
        var errors = new StringWriter();
        int code = Main.commandLine("export")
                .setErr(new PrintWriter(errors, true))
                .execute("export", file.toString(), "--dir", directory.root().toString());
        return code == 0 ? "" : "Exit %d. %s".formatted(code, errors);
    }

    @Override
    public void close() {
        if (store != null) {
            store.close();
            store = null;
        }
    }
}
