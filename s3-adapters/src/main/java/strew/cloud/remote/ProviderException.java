package strew.cloud.remote;

import static java.net.HttpURLConnection.HTTP_PROXY_AUTH;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertPathBuilderException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudException;
import strew.cloud.policy.Throttled;

/// A failed request. It never keeps the SDK's exception, whose text may quote a signed URL or a key.
public final class ProviderException extends IOException {
    private static final int MAX_DETAIL_LENGTH = 160;
    private static final Pattern QUERY = Pattern.compile("\\?\\S+|sig=\\S+");

    private final Problem problem;
    private final @Nullable Duration retryAfter;

    public ProviderException(Problem problem, String detail) {
        this(problem, detail, null);
    }

    private ProviderException(Problem problem, String detail, @Nullable Duration retryAfter) {
        super(problem.words() + (detail.isEmpty() ? "" : " (" + printable(detail) + ")"));
        this.problem = problem;
        this.retryAfter = retryAfter;
    }

    /// An error that a server sent.
    ///
    /// @param known what its error code means, or null to go by the status
    public static ProviderException answered(
            int status, @Nullable String code, @Nullable Problem known, Headers headers) {
        if (status == HTTP_PROXY_AUTH) {
            return new ProviderException(Problem.UNREACHABLE, "the proxy wants another user name and password");
        }
        return new ProviderException(
                known == null ? Problem.ofStatus(status) : known,
                ("HTTP " + status + " " + Strings.nullToEmpty(code)).strip(),
                parseRetryAfter(headers.get("Retry-After")));
    }

    /// A success that lacks what the provider always sends.
    public static ProviderException notFromProvider() {
        return new ProviderException(Problem.NOT_A_PROVIDER, "");
    }

    /// A success that left a version without the lock that was asked for.
    public static ProviderException ignoredLock() {
        return new ProviderException(Problem.NO_LOCKS, "it ignored the lock");
    }

    /// Finds the reason in whatever an SDK threw.
    static ProviderException of(Exception failure) {
        Problem problem = Problem.BROKEN_ANSWER;
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof ProviderException known) {
                return known;
            }
            if (cause instanceof CertPathBuilderException) {
                return new ProviderException(Problem.NO_TLS, "no trusted authority has signed it: see ca_file");
            }
            problem = switch (cause) {
                case UnknownHostException _, UnresolvedAddressException _ -> Problem.UNKNOWN_HOST;
                case ConnectException _, NoRouteToHostException _, HttpConnectTimeoutException _ -> Problem.UNREACHABLE;
                case SSLException _ -> Problem.NO_TLS;
                case IOException _ -> problem == Problem.BROKEN_ANSWER ? Problem.CONNECTION_LOST : problem;
                default -> problem;
            };
        }
        return new ProviderException(
                problem, Strings.nullToEmpty(Throwables.getRootCause(failure).getMessage()));
    }

    public Problem problem() {
        return problem;
    }

    CloudException toCloudException(String action, String place) {
        String message = "cannot %s in %s: %s".formatted(action, place, getMessage());
        if (retryAfter != null) {
            return new CloudException(problem.kind(), message, new Throttled(retryAfter));
        }
        return new CloudException(
                problem.kind(), message, problem == Problem.THROTTLED ? new Throttled(Duration.ZERO) : this);
    }

    /// A server's text, made safe for a log line or a terminal.
    static String printable(String text) {
        String plain = CharMatcher.inRange(' ', '~').negate().collapseFrom(text, ' ');
        return Ascii.truncate(QUERY.matcher(plain).replaceAll(""), MAX_DETAIL_LENGTH, "...");
    }

    private static @Nullable Duration parseRetryAfter(@Nullable String header) {
        if (header == null) {
            return null;
        }
        Integer seconds = Ints.tryParse(header);
        try {
            return seconds != null
                    ? Duration.ofSeconds(seconds)
                    : Duration.between(Instant.now(), RFC_1123_DATE_TIME.parse(header, Instant::from));
        } catch (DateTimeParseException _) {
            return null;
        }
    }
}
