package strew.gateway.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import strew.gateway.config.ConfigException;
import strew.gateway.config.Configuration;
import strew.gateway.config.Export;

/// `strew export`.
@Command(name = "export", description = "Save all that a recovery needs as one file, to keep off this machine.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExportCommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(paramLabel = "FILE", description = "A new file, or an earlier export of this store.")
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
        directory.check(configuration);
        Export export = Exports.current(directory, configuration);
        PrivateFiles.requireOutsideClouds(file, configuration);
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS) && !isEarlierExport(directory, export)) {
            throw new CommandException(
                    file + " exists, and is not an earlier export with this store's present key: choose another name.");
        }
        PrivateFiles.write(file, export.text());
        Exports.record(directory, export);

        System.out.println(
                Text.printable("Saved the configuration, its secrets and the recovery key in " + file + "."));
        System.out.println("It opens every object. Keep it secret, and keep it off this machine.");
        System.out.println(Text.printable("To use it: strew recover --from " + Text.shellWord(file.toString())));
        for (String cloud : configuration.cloudsWithoutCredentials()) {
            System.out.printf(
                    "Warning: Cloud %s signs in with this machine's own credentials, which are not in the file.%n",
                    cloud);
        }
        for (Path enrolment : configuration.missingEnrolments()) {
            System.out.println(Text.printable("Warning: " + enrolment + " does not exist, so it is not in the file."));
        }
        return ExitCode.OK;
    }

    /// Another store's export may hold the only copy of that store's key.
    private boolean isEarlierExport(DataDirectory directory, Export current) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try {
            Export earlier = Export.read(file);
            return earlier.recoveryKey().equals(current.recoveryKey())
                    || Exports.lastFingerprint(directory).equals(Optional.of(earlier.fingerprint()));
        } catch (ConfigException _) {
            return false;
        }
    }
}
