package strew.gateway.admin;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.admin.Tokens.Token;

/// Named tokens. The data directory's own is not among them.
final class TokenRoutes {
    private static final String TOKENS = "/v1/tokens";

    static final List<Route> ALL = List.of(
            Route.get("/v1/caller", call -> Caller.of(requireNonNull(call.token()))),
            Route.get(TOKENS, call -> Page.of(call, call.admin().tokens()::list, Token::name)),
            Route.change("token.add", "POST", TOKENS, 201, TokenRoutes::add).reading(NewToken.class),
            Route.change("token.revoke", "DELETE", TOKENS + "/{token}", 204, TokenRoutes::revoke));

    record NewToken(String name, boolean readOnly) {
        NewToken {
            Json.require(name, "name");
        }
    }

    record AddedToken(String name, boolean readOnly, String token) {}

    record Caller(String name, boolean readOnly) {
        static Caller of(Token token) {
            return new Caller(token.name(), token.readOnly());
        }
    }

    private TokenRoutes() {}

    private static AddedToken add(AdminCall call) {
        NewToken wanted = call.body(NewToken.class);
        return new AddedToken(
                wanted.name(), wanted.readOnly(), call.admin().tokens().create(wanted.name(), wanted.readOnly()));
    }

    private static @Nullable Object revoke(AdminCall call) {
        call.admin().tokens().revoke(call.variable("token"));
        call.audited().note("token " + call.variable("token"));
        return null;
    }
}
