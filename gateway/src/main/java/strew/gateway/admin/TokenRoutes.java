package strew.gateway.admin;

import static java.util.Objects.requireNonNull;
import static strew.gateway.admin.api.TokenApi.CALLER;
import static strew.gateway.admin.api.TokenApi.TOKEN;
import static strew.gateway.admin.api.TokenApi.TOKENS;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.TokenApi.AddedToken;
import strew.gateway.admin.api.TokenApi.Caller;
import strew.gateway.admin.api.TokenApi.NewToken;
import strew.store.admin.Tokens.Token;

/// Named admin tokens. The root token in the data directory is not among them.
final class TokenRoutes {

    static final List<Route> ALL = List.of(
            Route.get(CALLER, TokenRoutes::caller),
            Route.get(
                    TOKENS,
                    call -> Paging.searched(
                            call, call.admin().tokens()::list, Token::name, token -> Stream.of(token.name()))),
            Route.change("token.add", "POST", TOKENS, 201, TokenRoutes::add).reading(NewToken.class),
            Route.change("token.revoke", "DELETE", TOKEN, 204, TokenRoutes::revoke));

    private TokenRoutes() {}

    private static Caller caller(AdminCall call) {
        Token token = requireNonNull(call.token());
        return new Caller(token.name(), token.readOnly());
    }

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
