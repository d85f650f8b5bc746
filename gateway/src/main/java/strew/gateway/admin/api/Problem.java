package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.netty.handler.codec.http.HttpResponseStatus;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// An RFC 9457 problem document.
///
/// @param code what programs tell problems apart by
/// @param field the body's field or the query's parameter that is at fault, if one is
/// @param position in a formula, how many code points come before the fault
/// @param reference identifies a pending change's entry in the audit log
/// @param result what a pending change makes, with any secret, if it makes something
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Problem(
        String type,
        String title,
        int status,
        String code,
        String detail,
        @Nullable String field,
        @Nullable Integer position,
        @Nullable String reference,
        @Nullable JsonNode result) {
    public static final String CONTENT_TYPE = "application/problem+json";

    static Problem of(ProblemCode code, String detail, @Nullable String field, @Nullable Integer position) {
        String title = HttpResponseStatus.valueOf(code.status).reasonPhrase();
        return new Problem("about:blank", title, code.status, code.text(), detail, field, position, null, null);
    }

    /// The status is not a 2xx, which a script would take for success.
    public static Problem pending(String detail, String reference, @Nullable JsonNode result) {
        Problem plain = of(ProblemCode.PENDING, detail, null, null);
        return new Problem(plain.type, plain.title, plain.status, plain.code, detail, null, null, reference, result);
    }
}
