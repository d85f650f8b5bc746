package strew.cloud.gcs;

import com.google.api.client.googleapis.json.GoogleJsonError;
import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.http.HttpResponseException;
import com.google.common.base.Strings;
import java.io.IOException;
import org.apache.http.HttpResponse;
import org.apache.http.impl.client.DefaultClientConnectionReuseStrategy;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;

/// What Cloud Storage's errors mean.
final class GcsErrors {
    interface Request<T> {
        T send() throws IOException;
    }

    static final String OWN_HEADER = "X-GUploader-UploadID";

    private GcsErrors() {}

    /// For a request on the bucket, where "not found" can only mean the bucket.
    static <T> T call(Request<T> request) throws IOException {
        try {
            return request.send();
        } catch (HttpResponseException e) {
            throw explain(e);
        }
    }

    static ProviderException explain(HttpResponseException failure) {
        GoogleJsonError error = failure instanceof GoogleJsonResponseException json ? json.getDetails() : null;
        String reason =
                error == null || error.getErrors() == null || error.getErrors().isEmpty()
                        ? ""
                        : Strings.nullToEmpty(error.getErrors().getFirst().getReason());
        return ProviderException.answered(
                failure.getStatusCode(),
                reason,
                error == null ? meaningOfText(failure) : meaning(error, reason),
                failure.getHeaders()::getFirstHeaderStringValue);
    }

    /// Why Google gave no token for the credentials.
    static IOException explainSignIn(IOException failure) {
        if (!(failure.getCause() instanceof HttpResponseException refusal)) {
            return failure;
        }
        return switch (refusal.getStatusCode()) {
            case 400, 401 ->
                Strings.nullToEmpty(refusal.getContent()).contains("reasonable timeframe")
                        ? new ProviderException(Problem.WRONG_CLOCK, "Google gave no token")
                        : new ProviderException(Problem.BAD_CREDENTIALS, "Google gave no token for them");
            case 429, 503 -> new ProviderException(Problem.THROTTLED, "Google gave no token");
            default -> failure;
        };
    }

    /// A download's errors are plain text, and only a header shows that they are Google's own.
    private static @Nullable Problem meaningOfText(HttpResponseException failure) {
        return failure.getHeaders().getFirstHeaderStringValue(OWN_HEADER) == null
                ? null
                : Problem.ofProvidersStatus(failure.getStatusCode());
    }

    /// Tells the HTTP client to drop a connection after a 5xx, so that the next try may reach another server.
    static boolean mayReuseConnection(HttpResponse response, HttpContext context) {
        return response.getStatusLine().getStatusCode() < 500
                && DefaultClientConnectionReuseStrategy.INSTANCE.keepAlive(response, context);
    }

    private static @Nullable Problem meaning(GoogleJsonError error, String reason) {
        String message = Strings.nullToEmpty(error.getMessage());
        if (error.getCode() == 404) {
            return Problem.NO_BUCKET;
        }
        return switch (reason) {
            case "rateLimitExceeded", "userRateLimitExceeded" -> Problem.THROTTLED;
            case "accountDisabled", "UserProjectAccountProblem" -> Problem.ACCOUNT_DISABLED;
            case "retentionPolicyNotMet", "objectUnderActiveHold" -> Problem.LOCKED;
            // A hold has the same reason as a lack of permission.
            case "forbidden" -> message.contains("cannot be deleted") ? Problem.LOCKED : null;
            case "invalid" -> message.contains("MD5") ? Problem.DAMAGED : null;
            default -> error.getCode() == 503 ? Problem.THROTTLED : null;
        };
    }
}
