package strew.gateway.admin;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.config.ConfigException;
import strew.gateway.http.BadRequestException;
import strew.store.StoreException;

/// A request that is answered with a problem document. The message is its detail.
final class Refusal extends RuntimeException {
    private static final Logger log = LoggerFactory.getLogger(Refusal.class);

    private final Problem problem;

    Refusal(Code code, String detail) {
        this(code, detail, null, null);
    }

    Refusal(Code code, String detail, @Nullable String field) {
        this(code, detail, field, null);
    }

    Refusal(Code code, String detail, @Nullable String field, @Nullable Integer position) {
        this(Problem.of(code, detail, field, position));
    }

    Refusal(Problem problem) {
        super(problem.detail());
        this.problem = problem;
    }

    /// What to tell the caller of a failure. One that is not expected goes to the log instead.
    static Refusal of(Exception failure) {
        return switch (failure) {
            case Refusal e -> e;
            case StoreException e -> new Refusal(Code.of(e.reason()), e.getMessage());
            case BadRequestException e -> new Refusal(Code.of(e.kind()), e.getMessage());
            case ConfigException e -> new Refusal(Code.BAD_CONFIGURATION, String.valueOf(e.getMessage()));
            default -> {
                log.error("An admin request failed.", failure);
                yield new Refusal(Code.INTERNAL, "The request failed; the server's log says why.");
            }
        };
    }

    Problem problem() {
        return problem;
    }
}
