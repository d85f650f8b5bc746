package strew.gateway.cli;

import static strew.gateway.admin.AdminClient.path;
import static strew.gateway.terminal.Columns.cell;
import static strew.gateway.terminal.Columns.time;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/// `strew token`.
@Command(name = "token", description = "Make and revoke named tokens for the admin API.")
final class TokenCommand extends ServerCommand {
    private static final String TOKENS = "/v1/tokens";

    @Command(name = "add", description = "Make a token, and print it once.")
    void add(
            @Parameters(paramLabel = "NAME", description = "What the audit log calls its holder.") String name,
            @Option(names = "--read-only", description = "Let it change nothing, as for a monitor.") boolean readOnly)
            throws IOException {
        sayToken(server().create(TOKENS, Map.of("name", name, "read_only", readOnly), TokenCommand::sayToken));
    }

    private static void sayToken(JsonNode added) {
        say(cell(added, "token"));
        System.err.println("The token is not shown again.");
    }

    @Command(name = "list", description = "List the named tokens.")
    void list(@Mixin JsonOption json) throws IOException {
        printList(
                TOKENS,
                Long.MAX_VALUE,
                json,
                "NAME CREATED ACCESS",
                token -> List.of(
                        cell(token, "name"),
                        time(token, "created"),
                        token.required("read_only").asBoolean() ? "read-only" : "full"));
    }

    @Command(name = "revoke", description = "Stop a token from working.")
    void revoke(@Parameters(paramLabel = "NAME", description = "The token's name.") String name) throws IOException {
        server().call("DELETE", path(TOKENS + "/{}", name), null);
        say("Token %s no longer works.".formatted(name));
    }
}
