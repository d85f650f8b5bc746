package strew.gateway.cli;

import picocli.CommandLine.Option;
import strew.gateway.admin.api.Json;
import strew.gateway.terminal.Text;
import tools.jackson.core.json.JsonWriteFeature;

/// `--json`.
final class JsonOption {
    @Option(names = "--json", description = "Print JSON, with the admin API's fields.")
    private boolean wanted;

    boolean wanted() {
        return wanted;
    }

    /// Prints `value` if JSON is wanted.
    boolean printed(Object value) {
        if (wanted) {
            System.out.println(text(value));
        }
        return wanted;
    }

    /// In ASCII, so that no name can inject terminal escapes.
    static String text(Object value) {
        return Text.printable(
                Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(value));
    }
}
