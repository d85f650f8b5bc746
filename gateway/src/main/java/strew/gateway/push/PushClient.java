package strew.gateway.push;

import com.google.common.io.CountingInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import strew.codec.Sha256;
import strew.gateway.s3.auth.RequestTime;
import strew.gateway.s3.auth.Signer;
import strew.gateway.s3.protocol.PushProtocol;
import strew.gateway.s3.protocol.UriCoding;

/// Signed requests to one server, retried on transient failures.
final class PushClient {
    static final String BINARY = "binary/octet-stream";

    private static final int ATTEMPTS = 6;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
    private static final Duration CONNECTING = Duration.ofSeconds(20);
    private static final Duration ANSWERING = Duration.ofMinutes(15);
    private static final int LEAST_BYTES_A_SECOND = 2_000;
    private static final int MOST_ANSWER_BYTES = 1 << 20;
    private static final String SIGNED = "content-type;host;x-amz-content-sha256;x-amz-date";

    /// Reads an answer. After a retry it is called again, with the new answer from its start.
    interface Reader<T> {
        T read(InputStream answer) throws IOException;
    }

    final LongAdder sent = new LongAdder();
    final LongAdder received = new LongAdder();

    private final Account account;
    private final Consumer<String> notes;
    private volatile boolean known;

    PushClient(Account account, Consumer<String> notes) {
        this.notes = notes;
        this.account = account;
    }

    /// One step of the extension, with a short answer.
    byte[] step(String step, S3Location object, Map<String, String> parameters, byte[] body) throws IOException {
        var all = new HashMap<>(parameters);
        all.put(PushProtocol.PARAMETER, step);
        return post(object, all, BINARY, body, PushClient::whole);
    }

    static byte[] whole(InputStream answer) throws IOException {
        return answer.readNBytes(MOST_ANSWER_BYTES);
    }

    <T> T post(S3Location object, Map<String, String> parameters, String type, byte[] body, Reader<T> reader)
            throws IOException {
        return request("POST", object, parameters, type, body, reader);
    }

    void delete(S3Location object, Map<String, String> parameters) throws IOException {
        request("DELETE", object, parameters, BINARY, new byte[0], PushClient::whole);
    }

    private <T> T request(
            String method,
            S3Location object,
            Map<String, String> parameters,
            String type,
            byte[] body,
            Reader<T> reader)
            throws IOException {
        String query = new TreeMap<>(parameters)
                .entrySet().stream()
                        .map(parameter -> parameter.getKey() + "=" + UriCoding.encodeComponent(parameter.getValue()))
                        .collect(Collectors.joining("&"));
        for (int attempt = 1; ; attempt++) {
            try {
                return attempt(open(method, object.path(), query, type, body), body, reader);
            } catch (IOException e) {
                // A server that has never answered as strew is more likely the wrong one than a busy one.
                if (!known
                        || attempt == ATTEMPTS
                        || (e instanceof ErrorResponseException refused && !refused.retryable())) {
                    throw explain(e);
                }
                notes.accept(
                        e instanceof ErrorResponseException
                                ? "The gateway is busy or failing; trying again."
                                : "The connection failed; trying again.");
            }
            try {
                Thread.sleep(FIRST_PAUSE.multipliedBy(1L << (attempt - 1)));
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("The push was stopped.");
            }
        }
    }

    private <T> T attempt(HttpURLConnection connection, byte[] body, Reader<T> reader) throws IOException {
        // A write has no timeout of its own.
        var done = new CompletableFuture<Void>();
        var _ = done.orTimeout(ANSWERING.toSeconds() + body.length / LEAST_BYTES_A_SECOND, TimeUnit.SECONDS)
                .exceptionally(_ -> {
                    connection.disconnect();
                    return null;
                });
        try (OutputStream out = connection.getOutputStream()) {
            out.write(body);
            sent.add(body.length);
        } finally {
            done.complete(null);
        }
        int status = connection.getResponseCode();
        if (!known) {
            checkIsStrew(status, connection.getHeaderField(PushProtocol.HEADER));
        }
        if (status != 200 && status != 204) {
            throw ErrorResponseException.read(status, connection.getErrorStream());
        }
        try (var answer = new CountingInputStream(connection.getInputStream())) {
            T result = reader.read(answer);
            received.add(answer.getCount());
            return result;
        }
    }

    private void checkIsStrew(int status, @Nullable String version) throws UnusableServerException {
        if (version == null
                && status == 400
                && "http".equalsIgnoreCase(account.endpoint().getScheme())) {
            throw new UnusableServerException(
                    "%s does not take pushes (it answered 400): it needs https://, or is not strew's S3 port. Nothing was written."
                            .formatted(account.endpoint()));
        }
        if (version == null) {
            throw new UnusableServerException(
                    "%s does not take pushes (it answered %d): it is not strew's S3 port. Nothing was written; use an ordinary S3 client."
                            .formatted(account.endpoint(), status));
        }
        if (!version.equals(PushProtocol.VERSION)) {
            throw new UnusableServerException(
                    "The server's pushes are of version %s, and this strew's of version %s: use the server's release."
                            .formatted(version, PushProtocol.VERSION));
        }
        known = true;
    }

    private HttpURLConnection open(String method, String path, String query, String type, byte[] body)
            throws IOException {
        URI endpoint = account.endpoint();
        // Not resolve, which would drop the dots from a key.
        var url = URI.create(endpoint.getScheme() + "://" + endpoint.getRawAuthority() + path + "?" + query)
                .toURL();
        var connection = (HttpURLConnection) url.openConnection();
        if (connection instanceof HttpsURLConnection secure && account.trust() != null) {
            secure.setSSLSocketFactory(account.trust());
        }
        connection.setRequestMethod(method);
        connection.setDoOutput(true);
        connection.setInstanceFollowRedirects(false);
        connection.setFixedLengthStreamingMode(body.length);
        connection.setConnectTimeout((int) CONNECTING.toMillis());
        connection.setReadTimeout((int) (known ? ANSWERING : CONNECTING.multipliedBy(3)).toMillis());

        String host =
                url.getHost() + (url.getPort() < 0 || url.getPort() == url.getDefaultPort() ? "" : ":" + url.getPort());
        String time = RequestTime.TIMESTAMP.format(Instant.now());
        String scope = time.substring(0, 8) + "/us-east-1/s3/aws4_request";
        String hash = HexFormat.of().formatHex(Sha256.newDigest().digest(body));
        String canonical = String.join(
                "\n",
                method,
                path,
                query,
                "content-type:" + type,
                "host:" + host,
                "x-amz-content-sha256:" + hash,
                "x-amz-date:" + time,
                "",
                SIGNED,
                hash);
        String signature = new Signer(account.keys().secretKey(), time, scope, "").signRequest(canonical);
        connection.setRequestProperty("Content-Type", type);
        connection.setRequestProperty("x-amz-content-sha256", hash);
        connection.setRequestProperty("x-amz-date", time);
        connection.setRequestProperty(
                "Authorization",
                "AWS4-HMAC-SHA256 Credential=" + account.keys().accessKey() + "/" + scope + ", SignedHeaders=" + SIGNED
                        + ", Signature=" + signature);
        return connection;
    }

    private IOException explain(IOException failure) {
        URI server = account.endpoint();
        return switch (failure) {
            case ErrorResponseException _, UnusableServerException _ -> failure;
            case UnknownHostException _ -> new UnusableServerException("The host of " + server + " is not known.");
            case SSLHandshakeException _ ->
                new UnusableServerException(
                        "No TLS connection to %s could be made. For a private certificate, set AWS_CA_BUNDLE. (%s)"
                                .formatted(server, failure.getMessage()));
            default ->
                new UnusableServerException("The connection to %s failed: %s.".formatted(server, failure.getMessage()));
        };
    }

    /// The server cannot be used, so every other file would fail too.
    static final class UnusableServerException extends IOException {
        UnusableServerException(String message) {
            super(message);
        }
    }
}
