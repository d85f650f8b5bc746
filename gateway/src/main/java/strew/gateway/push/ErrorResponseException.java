package strew.gateway.push;

import static java.util.Objects.requireNonNullElse;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.xml.XmlReader;
import strew.gateway.s3.xml.XmlTree;

/// The server's answer was an error.
final class ErrorResponseException extends IOException {
    private static final int MOST_BYTES = 64 * 1024;

    private final int status;
    private final String code;

    private ErrorResponseException(int status, String code, String message) {
        super("%s (%d %s)".formatted(message, status, code));
        this.status = status;
        this.code = code;
    }

    static ErrorResponseException read(int status, @Nullable InputStream body) throws IOException {
        try (InputStream in = requireNonNullElse(body, InputStream.nullInputStream())) {
            XmlTree error = XmlReader.read(ByteStreams.limit(in, MOST_BYTES), "Error", XmlReader::tree);
            return new ErrorResponseException(
                    status, error.one("Code").text(), error.orEmpty("Message").text());
        } catch (S3Exception _) {
            return new ErrorResponseException(status, "with no S3 error", "The server refused.");
        }
    }

    int status() {
        return status;
    }

    String code() {
        return code;
    }

    /// Whether the same request may succeed a little later.
    boolean retryable() {
        return status == 500 || (status >= 502 && status <= 504) || code.equals("RequestTimeout");
    }
}
