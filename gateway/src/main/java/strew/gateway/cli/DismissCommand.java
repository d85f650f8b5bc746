package strew.gateway.cli;

import static strew.gateway.admin.api.MonitorApi.DISMISS;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.api.MonitorApi.Dismissal;

/// `strew dismiss`.
@Command(name = "dismiss", description = "End an alert about something that was meant to happen.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DismissCommand extends ServerCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            paramLabel = "ALERT",
            description = "mass_deletion, or clock_in_doubt to say that a long gap has truly passed.")
    private String alert;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "BUCKET",
            description = "The bucket of a mass_deletion. Leave it out for one that a collection raised.")
    private String bucket = "";

    @Override
    public Integer call() throws IOException {
        server().call("POST", DISMISS, new Dismissal(alert, bucket));
        say("The alert is dismissed.");
        return 0;
    }
}
