package strew.gateway.cli;

import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import strew.gateway.config.Configuration;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.DirectoryLock;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.LogFormat;
import strew.gateway.terminal.ProgressLine;
import strew.store.config.DatabaseConfig;
import strew.store.engine.Stores;

/// `strew catalog`.
@Command(name = "catalog", description = "Move the catalog between RocksDB and PostgreSQL.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CatalogCommand {
    @SuppressWarnings("IdentifierName") // As they are typed.
    enum Kind {
        postgresql,
        rocksdb
    }

    @ParentCommand
    private Main main;

    @Command(
            name = "move",
            description = "Copy a stopped store's catalog into the database of [catalog], or out of it.")
    int move(
            @Option(names = "--to", required = true, paramLabel = "KIND", description = "postgresql or rocksdb.")
                    Kind to)
            throws IOException {
        LogFormat.install(System.getenv());
        DataDirectory directory = main.dataDirectory();
        DatabaseConfig database = Configuration.readDatabase(directory.config(), System.getenv());
        if (database == null) {
            throw new CommandException(
                    "%s must name the database in its [catalog] table, whichever way the catalog moves."
                            .formatted(directory.config()));
        }
        String earlier;
        try (var _ = DirectoryLock.take(directory);
                var progress = new ProgressLine()) {
            earlier = Stores.moveCatalog(directory.state(), database, to == Kind.postgresql, progress);
        }
        ServerCommand.say(
                "The catalog has moved. The old one is now %s: delete it once all is well.".formatted(earlier));
        ServerCommand.say(
                to == Kind.postgresql
                        ? "Start the gateways, each with this configuration and a copy of recovery.key."
                        : "Take the [catalog] table out of %s, and start this gateway alone."
                                .formatted(directory.config()));
        return ExitCode.OK;
    }
}
