package strew.gateway.s3.policy;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
/// One thing that a request wants to do.
///
/// @param user null if the request is not signed
/// @param action without its `s3:`
/// @param resource a bucket's name, or that and a slash and a key
/// @param values gives a condition key's values, or none

public record AccessRequest(
        @Nullable String user,
        @Nullable String tenant,
        String action,
        String resource,
        Function<ConditionKey, List<String>> values) {}
