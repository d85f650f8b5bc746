package strew.gateway.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;
import strew.gateway.datadir.DataDirectory;

/// `strew cloud`, which only groups its subcommands.
@Command(
        name = "cloud",
        description = "Check, list, reconnect and replace clouds.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            CloudCheckCommand.class,
            CloudListCommand.class,
            CloudReconnectCommand.class,
            CloudReplaceCommand.class
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CloudCommand {
    @ParentCommand
    private Main main;

    DataDirectory dataDirectory() {
        return main.dataDirectory();
    }
}
