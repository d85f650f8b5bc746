package strew.gateway.cli;

import picocli.CommandLine.Option;
import strew.gateway.admin.api.Json;
import tools.jackson.core.json.JsonWriteFeature;

/// `--json`.
final class JsonOption {
    @Option(names = "--json", description = "Print JSON, with the admin API's fields.")
    private boolean wanted;

    /// Prints `value` if JSON is wanted, in ASCII so that no name can inject terminal escapes.
    boolean printed(Object value) {
        if (wanted) {
            ServerCommand.say(
                    Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(value));
        }
        return wanted;
    }
}
