package strew.gateway.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.CloudApi;

/// `strew cloud reconnect`.
@Command(name = "reconnect", description = "Reach a cloud with the credentials that the configuration now gives.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CloudReconnectCommand extends ServerCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "The cloud's name.")
    private String name;

    @Override
    public Integer call() throws IOException {
        server().call("POST", AdminClient.path(CloudApi.RECONNECT, name), null);
        say("Cloud %s took a write, and is now reached as the configuration gives it.".formatted(name));
        return ExitCode.OK;
    }
}
