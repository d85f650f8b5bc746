package strew.gateway.s3.error;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/// A request gets an S3 error. It is unchecked so that it can pass through the store from a body or a precondition.
public final class S3Exception extends RuntimeException {
    private final S3Error error;
    private final Map<String, String> headers = new HashMap<>();

    S3Exception(S3Error error, String message) {
        super(message, null, true, false);
        this.error = error;
    }

    public S3Error error() {
        return error;
    }

    /// Adds a header to the response.
    public S3Exception with(String header, String value) {
        headers.put(header, value);
        return this;
    }

    public Map<String, String> headers() {
        return Map.copyOf(headers);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
