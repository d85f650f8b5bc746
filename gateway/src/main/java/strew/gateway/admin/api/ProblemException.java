package strew.gateway.admin.api;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.config.ConfigException;
import strew.gateway.http.BadRequestException;
import strew.store.StoreException;

/// A request that is answered with a problem document. The message is its detail.
public final class ProblemException extends RuntimeException {
    private static final Logger log = LoggerFactory.getLogger(ProblemException.class);

    private final Problem problem;

    public ProblemException(ProblemCode code, String detail) {
        this(code, detail, null, null);
    }

    public ProblemException(ProblemCode code, String detail, @Nullable String field) {
        this(code, detail, field, null);
    }

    public ProblemException(ProblemCode code, String detail, @Nullable String field, @Nullable Integer position) {
        this(Problem.of(code, detail, field, position));
    }

    public ProblemException(Problem problem) {
        super(problem.detail());
        this.problem = problem;
    }

    /// The problem to report for a failure. An unexpected one is logged, and the caller gets a generic message.
    public static ProblemException of(Exception failure) {
        return switch (failure) {
            case ProblemException e -> e;
            case StoreException e -> new ProblemException(ProblemCode.of(e.reason()), e.getMessage());
            case BadRequestException e -> new ProblemException(ProblemCode.of(e.kind()), e.getMessage());
            case ConfigException e ->
                new ProblemException(ProblemCode.BAD_CONFIGURATION, String.valueOf(e.getMessage()));
            default -> {
                log.error("An admin request failed.", failure);
                yield new ProblemException(ProblemCode.INTERNAL, "The request failed; the server's log says why.");
            }
        };
    }

    public Problem problem() {
        return problem;
    }
}
