package strew.gateway.cli;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.KeyServerDirectory;
import strew.gateway.push.Pusher;

/// The `strew` command, and the options that all of its commands take.
@Command(
        name = "strew",
        description = "An S3 gateway that deduplicates objects and disperses them over several clouds.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false)
final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            InitCommand.class,
            ServeCommand.class,
            StatusCommand.class,
            CostCommand.class,
            HistoryCommand.class,
            RewindCommand.class,
            DismissCommand.class,
            ScrubCommand.class,
            GcCommand.class,
            ExportCommand.class,
            RecoverCommand.class,
            CatalogCommand.class,
            CloudCommand.class,
            BucketCommand.class,
            UserCommand.class,
            TenantCommand.class,
            PolicyCommand.class,
            RekeyCommand.class,
            TokenCommand.class,
            AuditCommand.class,
            JobsCommand.class,
            KitCommand.class,
            RestoreCommand.class,
            PushCommand.class,
            KeyCommand.class,
            KeyServerCommand.class,
            CompletionCommand.class,
            HelpCommand.class);

    @Option(
            names = "--dir",
            converter = NamedPath.class,
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            description = "The data directory (default: ./strew-data; a key server's is ./strew-keyserver).")
    private @Nullable Path directory;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description =
                    "The configuration (default: DIR/strew.toml, or DIR/keyserver.toml for a key server), or - for standard input.")
    private @Nullable Path config;

    private Main() {}

    static void main(String[] arguments) {
        if (arguments.length > 0 && arguments[0].equals("push")) {
            Pusher.warmUp();
        }
        System.exit(commandLine(arguments).execute(arguments));
    }

    /// Building picocli's model of every command takes longer than most commands run, so if the first argument names
    /// one, only that is built.
    static CommandLine commandLine(String... arguments) {
        String first = arguments.length == 0 || arguments[0].equals("help") ? "" : arguments[0];
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(first))
                .toList();
        var line = new CommandLine(new Main());
        (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
        return line.setExpandAtFiles(false)
                .setParameterExceptionHandler(ExitCodes::wrongUsage)
                .setExecutionExceptionHandler((failure, command, _) -> ExitCodes.failed(failure, command));
    }

    DataDirectory dataDirectory() {
        return new DataDirectory(directoryOr("strew-data"), config);
    }

    KeyServerDirectory keyServerFolder() {
        return new KeyServerDirectory(directoryOr("strew-keyserver"), config);
    }

    private Path directoryOr(String usual) {
        return (directory != null ? directory : Path.of(usual)).toAbsolutePath();
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"strew " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
