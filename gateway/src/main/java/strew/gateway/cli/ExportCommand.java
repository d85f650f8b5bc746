package strew.gateway.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import strew.gateway.admin.api.MonitorApi;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Configuration;
import strew.gateway.config.Export;
import strew.gateway.config.StandardStreams;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.Exports;
import strew.gateway.datadir.PrivateFiles;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.LogFormat;
import strew.gateway.terminal.ProgressLine;
import strew.gateway.terminal.Text;
import strew.store.StoreException;

/// `strew export`.
@Command(name = "export", description = "Save all that a recovery needs as one file, to keep off this machine.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExportCommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(
            paramLabel = "FILE",
            description = "A new file, an earlier export of this store, or - for standard output.")
    private Path file;

    @Override
    public Integer call() throws IOException {
        LogFormat.install(System.getenv());
        DataDirectory directory = main.dataDirectory();
        if (!directory.holdsStore()) {
            throw new CommandException(
                    "%s holds no store: make one with \"strew serve\", or check --dir.".formatted(directory.root()));
        }
        Configuration configuration = Configuration.read(directory.config(), System.getenv());
        Export export = Exports.current(directory, configuration);
        boolean piped = StandardStreams.isDash(file);
        if (piped) {
            StandardStreams.reserveOutput();
        } else {
            PrivateFiles.requireOutsideClouds(file, configuration);
        }
        Optional<Export> earlier = piped ? Optional.empty() : earlierExport(directory, export);
        Map<String, String> unproven = prove(directory, export);
        Optional<String> loss = earlier.flatMap(old -> export.lacks(old, unproven.keySet()));
        if (loss.isPresent()) {
            throw new CommandException(
                    "%s holds %s, and a new export would not: choose another name.".formatted(file, loss.get()));
        }
        if (piped) {
            StandardStreams.write(export.text());
        } else {
            PrivateFiles.write(file, export.text());
        }
        Exports.record(directory, export, unproven.keySet());
        tellServer(directory);
        report(configuration, unproven, piped);
        return ExitCode.OK;
    }

    /// Refuses to overwrite anything else, since another store's export may hold the only copy of that store's key.
    private Optional<Export> earlierExport(DataDirectory directory, Export current) throws IOException {
        if (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
            return Optional.empty();
        }
        try {
            if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                Export earlier = Export.read(file);
                if (earlier.recoveryKey().equals(current.recoveryKey())
                        || Exports.last(directory)
                                .filter(saved -> saved.fingerprint().equals(earlier.fingerprint()))
                                .isPresent()) {
                    return Optional.of(earlier);
                }
            }
        } catch (ConfigException _) {
            // It is no export.
        }
        throw new CommandException(
                file + " exists, and is not an earlier export with this store's present key: choose another name.");
    }

    private static Map<String, String> prove(DataDirectory directory, Export export) throws IOException {
        try (var progress = new ProgressLine()) {
            return Exports.prove(directory, export, progress);
        } catch (StoreException e) {
            throw new CommandException(
                    "Nothing was written, since the export could not be shown to recover the store. " + e.getMessage());
        }
    }

    /// Makes the server check its alerts now, so that `export_needed` ends and the other gateways learn of the export.
    private static void tellServer(DataDirectory directory) {
        try {
            directory.connect().get(MonitorApi.ALERTS, MonitorApi.Alerts.class);
        } catch (IOException | CommandException e) {
            LoggerFactory.getLogger(ExportCommand.class).debug("A server finds the export at its next look.", e);
        }
    }

    private void report(Configuration configuration, Map<String, String> unproven, boolean piped) {
        ServerCommand.say("Saved the configuration, its secrets and the recovery key %s."
                .formatted(piped ? "to standard output" : "in " + file));
        ServerCommand.say(
                "It was checked against the clouds, and opens every object. Keep it secret, and keep it off this machine.");
        ServerCommand.say("To use it: strew recover --from " + Text.shellWord(file.toString()));
        unproven.forEach((cloud, why) -> ServerCommand.say(
                "Warning: A recovery would have to do without cloud %s, so export again once that is up. %s"
                        .formatted(cloud, why)));
        for (String cloud : configuration.cloudsWithoutCredentials()) {
            ServerCommand.say(
                    "Warning: Cloud %s signs in with this machine's own credentials, which are not in the file."
                            .formatted(cloud));
        }
        for (Path enrolment : configuration.missingEnrolments()) {
            ServerCommand.say("Warning: " + enrolment + " does not exist, so it is not in the file.");
        }
    }
}
