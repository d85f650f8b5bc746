package strew.gateway.cli;

import java.io.PrintWriter;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/// `strew completion`.
@Command(name = "completion", description = "Print a script that makes bash or zsh complete commands and options.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompletionCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        PrintWriter out = spec.commandLine().getOut();
        // The running command line has only this subcommand, so a full one is built.
        out.print(AutoComplete.bash(spec.root().name(), Main.commandLine()));
        out.flush();
    }
}
