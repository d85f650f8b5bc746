package strew.gateway.config;

import static java.util.stream.Collectors.toMap;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import strew.keyservice.Rate;
import strew.keyservice.enclave.Mode;
import strew.keyservice.oprf.OprfService;
import strew.keyservice.wire.ServerKind;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/// A key server's configuration file.
///
/// @param mode an enclave's, and empty for the OPRF
public record KeyServerSettings(Optional<Mode> mode, Rate rate, boolean speculate) {
    public static final Map<String, Mode> MODES =
            Arrays.stream(Mode.values()).collect(toMap(Mode::toString, mode -> mode));

    private static final long MOST_KEYS = 1_000_000_000_000L;

    public static KeyServerSettings defaults(Optional<Mode> mode) {
        return new KeyServerSettings(
                mode, mode.isPresent() ? Rate.DEFAULT : OprfService.DEFAULT_RATE, mode.isPresent());
    }

    /// Reads and checks a file.
    ///
    /// @throws ConfigException if the file is wrong
    public static KeyServerSettings read(Path file, Map<String, String> environment) throws IOException {
        ObjectNode tree = Toml.parse(file, Toml.read(file));
        if (tree.has("cloud")) {
            throw new ConfigException(file + " is a gateway's configuration, not a key server's.");
        }
        var table = new TomlTable(file, environment, tree);
        Optional<Mode> mode = Optional.empty();
        if (table.kind("type", Map.of("enclave", true, "oprf", false))) {
            table.allow("type", "mode", "rate", "burst", "speculate");
            mode = Optional.of(table.kind("mode", MODES));
        } else {
            table.allow("type", "rate", "burst");
        }
        KeyServerSettings defaults = defaults(mode);
        return new KeyServerSettings(
                mode,
                new Rate(
                        keys(table, "rate").orElse(defaults.rate().perSecond()),
                        keys(table, "burst").orElse(defaults.rate().burst())),
                table.flag("speculate").orElse(defaults.speculate()));
    }

    public ServerKind kind() {
        return mode.map(chosen -> ServerKind.enclave(chosen.toString())).orElse(ServerKind.OPRF);
    }

    /// A file that gives the type and mode, and shows the other values as comments.
    public String text() {
        return """
            # A strew key server. Restart it after a change.
            type = "%s"
            %s
            # The keys that one gateway may ask for: each second on average, and at once.
            # rate = %s
            # burst = %s
            %s""".formatted(
                kind().type(),
                mode.map("mode = \"%s\"\n"::formatted).orElse(""),
                rate.perSecond(),
                rate.burst(),
                mode.isPresent()
                        ? "\n# Whether the enclave computes masks ahead of requests.\n# speculate = " + speculate + "\n"
                        : "");
    }

    /// The table with which a gateway uses this key server.
    public String keySourceText(String name, String address, Path enrolment) {
        ObjectNode tree = JsonNodeFactory.instance.objectNode();
        ObjectNode source =
                tree.putArray("key_source").addObject().put("name", name).put("type", kind().type());
        mode.ifPresent(chosen -> source.put("mode", chosen.toString()));
        source.putArray("servers").add(address);
        source.put("enrolment", TomlTable.literal(enrolment.toString()));
        return Toml.write(tree);
    }

    private static Optional<Long> keys(TomlTable table, String key) {
        return table.value(
                key,
                "a whole number of keys from 1 to " + MOST_KEYS,
                text -> Optional.ofNullable(Longs.tryParse(text.strip()))
                        .filter(number -> number >= 1 && number <= MOST_KEYS));
    }
}
