package strew.gateway.cli;

import static java.util.Objects.requireNonNull;
import static strew.gateway.admin.api.UserApi.KIT;
import static strew.gateway.admin.api.UserApi.KITS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.UserApi.NewKit;
import strew.gateway.cli.options.Confirmation;
import strew.gateway.config.Configuration;
import strew.gateway.config.Kit;
import strew.gateway.config.KitClouds;
import strew.gateway.config.StandardStreams;
import strew.gateway.datadir.KitCredentials;
import strew.gateway.datadir.PrivateFiles;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.LogFormat;
import strew.gateway.terminal.Text;
import strew.store.admin.Kits.Issued;
import strew.store.admin.Users.Losses;

/// `strew kit`.
@Command(name = "kit", description = "Issue or revoke a kit, with which a user restores straight from the clouds.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class KitCommand extends ServerCommand implements Callable<Integer> {

    static final class Action {
        @Option(
                names = "--out",
                paramLabel = "FILE",
                description = "Issue a kit, and save it as this new file, or - for standard output.")
        private @Nullable Path out;

        @Option(
                names = "--revoke",
                paramLabel = "SERIAL",
                description = "Revoke a kit. \"strew user show\" lists them.")
        private int serial;
    }

    @Parameters(paramLabel = "USER", description = "The user's name.")
    private String user;

    @ArgGroup(multiplicity = "1")
    private Action action;

    @Mixin
    private Confirmation confirmation;

    @Override
    public Integer call() throws IOException {
        LogFormat.install(System.getenv());
        // A kit holds the clouds' credentials, which come from this machine's configuration.
        AdminClient server = action.out != null ? dataDirectory().connect() : server();
        if (action.out != null) {
            issue(server, action.out);
        } else {
            confirmation.require("Kit %d of %s can never be made to work again.".formatted(action.serial, user));
            Losses losses = revoke(server, action.serial);
            say("Revoked kit %d of %s.".formatted(action.serial, user));
            sayIfAny(
                    "It opens what these buckets hold now, until \"strew rekey BUCKET --active\"",
                    losses.rekeyedBuckets());
        }
        return ExitCode.OK;
    }

    /// Checks all that it can before issuing, since revoking a kit forces a new key on its buckets.
    private void issue(AdminClient server, Path file) throws IOException {
        Configuration configuration = Configuration.readClouds(dataDirectory().config(), System.getenv());
        boolean piped = StandardStreams.isDash(file);
        if (piped) {
            StandardStreams.reserveOutput();
        } else {
            requireRoom(file, configuration);
        }
        var clouds = new KitClouds(configuration, System.getenv());
        KitCredentials.check(dataDirectory().config(), clouds).forEach(ServerCommand::warn);
        Issued kit = server.create(
                AdminClient.path(KITS, user),
                new NewKit(new LinkedHashSet<>(clouds.names())),
                Issued.class,
                pending -> save(server, file, clouds, pending.answer()));
        save(server, file, clouds, kit);
    }

    private void save(AdminClient server, Path file, KitClouds clouds, Issued kit) throws IOException {
        boolean piped = StandardStreams.isDash(file);
        int serial = kit.serial();
        String text = Kit.text(clouds, user, serial, kit.keys());
        try {
            if (piped) {
                StandardStreams.write(text);
            } else {
                PrivateFiles.create(file, text);
            }
        } catch (IOException e) {
            revoke(server, serial);
            throw e;
        }
        say("Saved kit %d of %s %s. It holds keys and cloud credentials: hand it over in secret."
                .formatted(serial, user, piped ? "to standard output" : "in " + file));
        say("To use it: strew restore --kit " + Text.shellWord(file.toString()));
        clouds.warnings().forEach(ServerCommand::warn);
        kit.warnings().forEach(ServerCommand::warn);
    }

    private Losses revoke(AdminClient server, int serial) throws IOException {
        return server.call("DELETE", AdminClient.path(KIT, user, String.valueOf(serial)), null, Losses.class);
    }

    private static void requireRoom(Path file, Configuration configuration) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new CommandException(file + " exists: choose another name.");
        }
        PrivateFiles.requireOutsideClouds(file, configuration);
        if (!Files.isWritable(requireNonNull(file.toAbsolutePath().getParent()))) {
            throw new CommandException(file + " is in a folder that cannot be written to.");
        }
    }
}
