package strew.gateway.admin.api;

/// Named admin tokens.
public final class TokenApi {
    public static final String CALLER = "/v1/caller";
    public static final String TOKENS = "/v1/tokens";
    public static final String TOKEN = TOKENS + "/{token}";

    public record NewToken(String name, boolean readOnly) {
        public NewToken {
            Json.require(name, "name");
        }
    }

    public record AddedToken(String name, boolean readOnly, String token) {}

    /// The token that the request came with.
    public record Caller(String name, boolean readOnly) {}

    private TokenApi() {}
}
