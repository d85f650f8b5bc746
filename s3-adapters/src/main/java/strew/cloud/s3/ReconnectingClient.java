package strew.cloud.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Ints;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.HttpStatusFamily;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.utils.AttributeMap;

/// Drops a connection that has answered with a 5xx, so that the next try may reach another of the provider's servers.
///
/// The SDK's client has no such setting. It pools a connection as soon as the end of its answer is read, so this stops
/// just short of that. A connection whose answer has no body is pooled before it gets here.
final class ReconnectingClient implements SdkHttpClient {
    private static final int MAX_ERROR_BYTES = 16 * 1024;

    private final SdkHttpClient inner;

    private ReconnectingClient(SdkHttpClient inner) {
        this.inner = inner;
    }

    /// A builder, since the SDK closes only a client that it has built.
    record Factory(SdkHttpClient.Builder<?> inner) implements SdkHttpClient.Builder<Factory> {
        @Override
        public SdkHttpClient buildWithDefaults(AttributeMap defaults) {
            return new ReconnectingClient(inner.buildWithDefaults(defaults));
        }
    }

    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        ExecutableHttpRequest prepared = inner.prepareRequest(request);
        return new ExecutableHttpRequest() {
            @Override
            public HttpExecuteResponse call() throws IOException {
                HttpExecuteResponse response = prepared.call();
                SdkHttpResponse head = response.httpResponse();
                if (HttpStatusFamily.of(head.statusCode()) != HttpStatusFamily.SERVER_ERROR
                        || response.responseBody().isEmpty()) {
                    return response;
                }
                try {
                    return HttpExecuteResponse.builder()
                            .response(head)
                            .responseBody(AbortableInputStream.create(
                                    readError(head, response.responseBody().get())))
                            .build();
                } finally {
                    prepared.abort();
                }
            }

            @Override
            public void abort() {
                prepared.abort();
            }
        };
    }

    private static InputStream readError(SdkHttpResponse head, InputStream body) throws IOException {
        int claimed =
                head.firstMatchingHeader("Content-Length").map(Ints::tryParse).orElse(MAX_ERROR_BYTES);
        byte[] bytes = new byte[Math.clamp(claimed, 0, MAX_ERROR_BYTES)];
        int length = 0;
        while (length < bytes.length && !new String(bytes, 0, length, ISO_8859_1).contains("</Error>")) {
            int read = body.read(bytes, length, bytes.length - length);
            if (read < 0) {
                break;
            }
            length += read;
        }
        return new ByteArrayInputStream(bytes, 0, length);
    }

    @Override
    public String clientName() {
        return inner.clientName();
    }

    @Override
    public void close() {
        inner.close();
    }
}
