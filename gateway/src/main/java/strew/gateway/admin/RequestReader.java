package strew.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static strew.gateway.admin.api.Json.wrong;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/// Reads a request's JSON into its record, and says exactly what is wrong with one that does not fit.
final class RequestReader {
    /// Strict, since a misspelt `dry_run` must not delete anything.
    private static final JsonMapper STRICT = Json.MAPPER
            .rebuild()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .withCoercionConfig(
                    LogicalType.Textual,
                    text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
            .changeDefaultNullHandling(_ -> JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .addModule(new SimpleModule().addDeserializer(Duration.class, new IsoDuration()))
            .build();

    /// Room for a policy's two longest formulas.
    private static final int MOST_REQUEST_BYTES = 1 << 20;

    /// The body of a route that takes none may still be `{}`.
    private record Nothing() {}

    /// Accepts only ISO 8601. Jackson's deserializer also takes a number, in a unit that the sender may not have meant.
    private static final class IsoDuration extends ValueDeserializer<Duration> {
        @Override
        public Duration deserialize(JsonParser parser, DeserializationContext context) {
            try {
                return Duration.parse(parser.getString());
            } catch (DateTimeParseException _) {
                return context.reportInputMismatch(Duration.class, "not an ISO 8601 duration");
            }
        }
    }

    private RequestReader() {}

    /// Gives null if `type` is null, which is for a route that takes no body.
    static @Nullable Object read(InputStream body, @Nullable Class<?> type) throws IOException {
        byte[] json = body.readNBytes(MOST_REQUEST_BYTES + 1);
        if (json.length > MOST_REQUEST_BYTES) {
            throw new ProblemException(
                    ProblemCode.BODY_TOO_LARGE, "The body is over " + MOST_REQUEST_BYTES + " bytes.");
        }
        if (type == null && json.length == 0) {
            return null;
        }
        if (type != null && json.length == 0 && Json.MayBeEmpty.class.isAssignableFrom(type)) {
            json = "{}".getBytes(UTF_8);
        }
        Object request;
        try {
            request = STRICT.readerFor(type == null ? Nothing.class : type).readValue(json);
        } catch (JacksonException e) {
            throw fault(e);
        }
        if (request == null) {
            throw notAnObject();
        }
        if (!UTF_8.newEncoder().canEncode(Json.MAPPER.writeValueAsString(request))) {
            throw wrong(ProblemCode.BAD_VALUE, "its text holds half of a surrogate pair", null);
        }
        return type == null ? null : request;
    }

    /// Never uses Jackson's own message, which quotes the body and so may hold secrets.
    private static ProblemException fault(JacksonException failure) {
        if (failure.getCause() instanceof ProblemException refusal) {
            return refusal;
        }
        String field = failure.getPath().isEmpty()
                ? null
                : failure.getPath().getFirst().getPropertyName();
        return switch (failure) {
            case UnrecognizedPropertyException e ->
                wrong(ProblemCode.UNKNOWN_FIELD, "there is no field " + e.getPropertyName(), e.getPropertyName());
            case InvalidTypeIdException e ->
                e.getTypeId() == null
                        ? wrong(ProblemCode.MISSING_FIELD, "it must be an object with a kind", "kind")
                        : wrong(ProblemCode.BAD_VALUE, "there is no kind " + e.getTypeId(), "kind");
            case InputCoercionException _ -> wrong(ProblemCode.BAD_VALUE, "a number is out of range", field);
            case StreamReadException _ -> wrong(ProblemCode.BAD_JSON, "it is not JSON, or gives a field twice", null);
            default ->
                field == null
                        ? notAnObject()
                        : wrong(ProblemCode.WRONG_TYPE, field + " has a value of the wrong form", field);
        };
    }

    private static ProblemException notAnObject() {
        return wrong(ProblemCode.BAD_JSON, "it must be one JSON object", null);
    }
}
