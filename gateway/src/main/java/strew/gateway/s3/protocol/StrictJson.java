package strew.gateway.s3.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Function;
import strew.gateway.s3.error.S3Exception;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Reads the JSON that clients send, and keeps settings as JSON.
public final class StrictJson {
    private static final int MAX_DEPTH = 32;
    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private StrictJson() {}

    public static JsonNode read(String json, Function<String, S3Exception> refusal) {
        try {
            // Parsed as bytes, so that the parser skips a byte order mark.
            return MAPPER.readTree(json.getBytes(UTF_8));
        } catch (JacksonException e) {
            String where =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw refusal.apply("it is not JSON" + where + " (" + e.getOriginalMessage() + ")");
        }
    }

    public static String store(Object setting) {
        return MAPPER.writeValueAsString(setting);
    }

    public static <T> T load(String stored, Class<T> type) {
        return MAPPER.readValue(stored, type);
    }
}
