package strew.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.toml.TomlMapper;

/// From a file to a tree, with errors that give the line but never quote it: it may hold a secret.
final class Toml {
    private static final int MOST_BYTES = 1 << 20;
    private static final int ROOM_FOR_KEYS = 64 << 10;
    private static final TomlMapper MAPPER = new TomlMapper();

    private Toml() {}

    /// Reads standard input for `-`.
    static String read(Path file) throws IOException {
        boolean piped = StandardStreams.isDash(file);
        if (!piped && Files.isDirectory(file)) {
            throw new ConfigException(file + " is a directory, not a configuration file.");
        }
        try (InputStream in = piped ? new ByteArrayInputStream(StandardStreams.read()) : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw new ConfigException(file + " is over 1 MiB, which is too long for a configuration.");
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException _) {
            throw new ConfigException(
                    StandardStreams.inputName(file) + " is not in UTF-8: save it again with that encoding.");
        }
    }

    /// Refuses to make a file that [#read] would refuse. `what` is such as "The export".
    static void requireReadable(String what, ObjectNode tree) {
        if (write(tree).getBytes(UTF_8).length > MOST_BYTES - ROOM_FOR_KEYS) {
            throw new ConfigException(
                    what + " would be too long to read back: keep only the needed certificates in each ca_file.");
        }
    }

    static ObjectNode parse(Path file, String text) {
        try {
            return (ObjectNode) MAPPER.readTree(CharMatcher.is('\uFEFF').trimLeadingFrom(text));
        } catch (JacksonException e) {
            String name = StandardStreams.inputName(file);
            TokenStreamLocation at = e.getLocation();
            if (at == null || at.getLineNr() < 1) {
                throw new ConfigException("%s is not valid TOML: %s.".formatted(name, reason(e)));
            }
            String line = text.lines().skip(at.getLineNr() - 1L).findFirst().orElse("");
            throw new ConfigException("%s is not valid TOML at line %d, column %d: %s%s."
                    .formatted(name, at.getLineNr(), at.getColumnNr(), reason(e), hint(line)));
        }
    }

    /// With `[table]` headings, to which a person can add. The library alone would put all the clouds on one line.
    static String write(ObjectNode tree) {
        ObjectNode top = tree.objectNode();
        var tables = new StringBuilder();
        tree.forEachEntry((key, value) -> {
            if (value.isObject()) {
                tables.append("\n[%s]\n".formatted(key)).append(lines(value));
            } else if (value.isArray()
                    && !value.isEmpty()
                    && value.valueStream().allMatch(JsonNode::isObject)) {
                value.forEach(
                        table -> tables.append("\n[[%s]]\n".formatted(key)).append(lines(table)));
            } else {
                top.set(key, value);
            }
        });
        return (lines(top) + tables).stripLeading();
    }

    private static String lines(JsonNode table) {
        return table.isEmpty() ? "" : MAPPER.writeValueAsString(table);
    }

    /// Cuts the message before any quoted input, which the parser puts only after one of these characters.
    private static String reason(JacksonException e) {
        return e.getOriginalMessage().split("[:('\"]", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    private static String hint(String line) {
        if (CharMatcher.anyOf("\u2018\u2019\u201C\u201D").matchesAnyOf(line)) {
            return " (use straight quotes, not curly ones)";
        }
        if (line.startsWith("```")) {
            return " (remove the ``` lines around it)";
        }
        if (line.contains("\u00A0")) {
            return " (use plain spaces, not no-break ones)";
        }
        if (line.contains("\\")) {
            return " (put text that has backslashes in 'single quotes')";
        }
        return line.contains("=") && CharMatcher.anyOf("\"'").matchesNoneOf(line) ? " (text goes in \"quotes\")" : "";
    }
}
