package strew.gateway.admin.api;

import org.jspecify.annotations.Nullable;
import strew.store.History;
import strew.store.Protection;
import strew.store.StoreStatus;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.EnumNaming;
import tools.jackson.databind.json.JsonMapper;

/// The admin API's JSON: a record's components, in snake case.
public final class Json {
    public static final JsonMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .addMixIn(History.Cause.class, LowerCase.class)
            .addMixIn(History.Action.class, LowerCase.class)
            .addMixIn(Protection.State.class, LowerCase.class)
            .addMixIn(Protection.Renewal.class, LowerCase.class)
            .addMixIn(StoreStatus.Condition.class, LowerCase.class)
            .build();

    @EnumNaming(EnumNamingStrategies.SnakeCaseStrategy.class)
    private interface LowerCase {}

    /// A request whose body may be left out, which then stands for `{}`.
    public interface MayBeEmpty {}

    private Json() {}

    /// For the constructors of requests.
    public static void require(@Nullable Object value, String field) {
        if (value == null) {
            throw wrong(ProblemCode.MISSING_FIELD, field + " is missing", field);
        }
    }

    public static ProblemException wrong(ProblemCode code, String fault, @Nullable String field) {
        return new ProblemException(code, "The body is wrong: " + fault + ".", field);
    }
}
