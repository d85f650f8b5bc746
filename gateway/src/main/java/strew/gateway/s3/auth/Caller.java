package strew.gateway.s3.auth;

import org.jspecify.annotations.Nullable;

/// Who signed a request.
///
/// @param signer checks the signatures in the request's body; null if its own signature begins no chain
/// @param signatureVersion as the policy key `s3:signatureversion` has it: `AWS4-HMAC-SHA256` or `AWS`
/// @param authType as the policy key `s3:authType` has it: `REST-HEADER`, `REST-QUERY-STRING` or `POST`
public record Caller(Principal principal, @Nullable Signer signer, String signatureVersion, String authType) {
    static final String BY_HEADER = "REST-HEADER";
    static final String BY_QUERY = "REST-QUERY-STRING";
    static final String BY_FORM = "POST";

    public boolean isRoot() {
        return switch (principal) {
            case Principal.Root _ -> true;
            case Principal.UserKey _ -> false;
        };
    }

    public String name() {
        return principal.name();
    }

    public String tenant() {
        return principal.tenant();
    }
}
