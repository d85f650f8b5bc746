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
import strew.gateway.monitor.Checkup;
import strew.store.Store;

/// A data directory with a store that runs in this process, on four folders of which any three are enough.
final class StoreDirectory implements AutoCloseable {
    static final String POOL = "[[pool]]\nname = 'default'\nclouds = ['a', 'b', 'c', 'd']\nk = 3\n";
    static final String CONFIG =
            "[tuning]\nlease = '100ms'\n" + cloud("a") + cloud("b") + cloud("c") + cloud("d") + POOL;

    final DataDirectory directory;
    private @Nullable Store store;
    private @Nullable Advice advice;

    StoreDirectory(Path root) throws IOException {
        directory = new DataDirectory(Files.createDirectories(root), null);
        configure(CONFIG);
    }

    static String cloud(String name) {
        return "[[cloud]]\nname = '%1$s'\ntype = 'directory'\npath = 'clouds/%1$s'\n".formatted(name);
    }

    void configure(String text) throws IOException {
        Files.writeString(directory.config(), text);
    }

    Path path(String relative) {
        return directory.root().resolve(relative);
    }

    Store start() throws IOException {
        close();
        Configuration configuration = directory.configuration(Map.of());
        Store opened = directory.openStore(configuration);
        store = opened;
        new Secrets(directory, Map.of()).save();
        advice = new Advice(
                directory,
                Map.of(),
                opened,
                new ExportStatus(directory, Map.of(), opened.setup()),
                new NextStart(directory, Map.of(), new TransportOptions(), opened, configuration));
        return opened;
    }

    /// Asks again while a look is too slow to be waited for.
    Checkup checkup() {
        Checkup checkup;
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
