package strew.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.Arrays;
import java.util.function.Consumer;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.protocol.UriCoding;
import strew.store.StoreStatus;
import strew.store.Upkeep.LostObject;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Calls a running server's admin port.
public final class AdminClient {
    private static final int CONNECT_MILLIS = 5_000;
    private static final int READ_MILLIS = 60_000;
    /// Issuing a kit waits for its buckets to be published.
    private static final int CHANGE_MILLIS = 600_000;

    private static final int MOST_BYTES = 64 << 20;

    static {
        // A change whose answer was lost must not be sent again unasked.
        System.setProperty("sun.net.http.retryPost", "false");
    }

    /// The server's answer was a problem document. The message is its sentence.
    public static final class Refused extends IOException {
        private final Problem problem;

        private Refused(Problem problem) {
            super(problem.detail());
            this.problem = problem;
        }

        public Problem problem() {
            return problem;
        }

        /// Whether the change may yet take effect.
        public boolean pending() {
            return problem.code().equals(ProblemCode.PENDING.text());
        }
    }

    /// Takes an answer that holds the only copy of a secret.
    public interface Keeper {
        void keep(JsonNode answer) throws IOException;
    }

    private final URI address;
    private final String token;
    private final @Nullable SSLSocketFactory pinned;

    public AdminClient(URI address, String token) {
        this(address, token, null);
    }

    /// @param pinned knows the server by its key, so that the names in its certificate do not matter
    public AdminClient(URI address, String token, @Nullable SSLSocketFactory pinned) {
        this.pinned = pinned;
        this.address = address;
        this.token = token;
    }

    /// Puts each name, percent-encoded, in the place of a `{}`.
    public static String path(String template, String... names) {
        return template.replace("%", "%%")
                .replace("{}", "%s")
                .formatted(Arrays.stream(names).map(UriCoding::encodeComponent).toArray());
    }

    public JsonNode get(String path) throws IOException {
        return call("GET", path, null);
    }

    public <T> T get(String path, Class<T> type) throws IOException {
        return Json.MAPPER.readValue(exchange("GET", path, null), type);
    }

    /// As the server would send it.
    public static String toJson(Object value) {
        return Json.MAPPER.writeValueAsString(value);
    }

    /// Sends `body`, a record or a map, as JSON.
    public JsonNode call(String method, String path, @Nullable Object body) throws IOException {
        return Json.MAPPER.readTree(exchange(method, path, body));
    }

    /// Posts a change whose answer holds a secret. If the change is pending, `ifPending` gets that answer, with the
    /// change's reference as `pending`, before this fails.
    public JsonNode create(String path, Object body, Keeper ifPending) throws IOException {
        try {
            return call("POST", path, body);
        } catch (Refused e) {
            if (e.problem().result() instanceof ObjectNode result) {
                ifPending.keep(result.put("pending", e.problem().reference()));
            }
            throw e;
        }
    }

    /// Tells `each` of a list's first `most` items, fetching a page at a time.
    public void list(String path, long most, Consumer<JsonNode> each) throws IOException {
        long left = most;
        for (String after = ""; after != null && left > 0; ) {
            JsonNode page =
                    get(path + path("?limit={}&after={}", String.valueOf(Math.min(left, Page.MOST_ITEMS)), after));
            page.required("items").forEach(each);
            left -= page.required("items").size();
            after = page.required("next").stringValue(null);
        }
    }

    public StoreStatus status() throws IOException {
        return Json.MAPPER.readValue(statusJson(), StoreStatus.class);
    }

    /// The status as the server wrote it, on one line.
    public String statusJson() throws IOException {
        return exchange("GET", StatusRoutes.STATUS, null);
    }

    public JobStatus start(JobRequest request) throws IOException {
        return Json.MAPPER.readValue(exchange("POST", JobRoutes.JOBS, request), JobStatus.class);
    }

    public JobStatus job(String id) throws IOException {
        return Json.MAPPER.readValue(exchange("GET", path(JobRoutes.JOBS + "/{}", id), null), JobStatus.class);
    }

    /// Does not wait for the job to stop.
    public void cancel(String id) throws IOException {
        exchange("POST", path(JobRoutes.JOBS + "/{}/cancel", id), null);
    }

    /// Tells `each` of the objects that a scrub, which has ended, found lost.
    public void lostObjects(String id, Consumer<LostObject> each) throws IOException {
        list(
                path(JobRoutes.JOBS + "/{}/lost", id),
                Long.MAX_VALUE,
                item -> each.accept(Json.MAPPER.treeToValue(item, LostObject.class)));
    }

    /// Not `java.net.http`, which takes longer to load than a whole command does to run.
    private String exchange(String method, String path, @Nullable Object body) throws IOException {
        // Not `resolve`, which would take a name of two dots for a step up.
        var connection = (HttpURLConnection) URI.create(address + path).toURL().openConnection(Proxy.NO_PROXY);
        try {
            if (pinned != null && connection instanceof HttpsURLConnection tls) {
                tls.setSSLSocketFactory(pinned);
                tls.setHostnameVerifier((_, _) -> true);
            }
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setReadTimeout(method.equals("GET") ? READ_MILLIS : CHANGE_MILLIS);
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Authorization", "Bearer " + token);
            connection.setRequestMethod(method);
            int status = send(connection, body);
            if (status / 100 == 2) {
                return text(connection.getInputStream());
            }
            if (Problem.CONTENT_TYPE.equals(connection.getContentType())) {
                throw new Refused(Json.MAPPER.readValue(text(connection.getErrorStream()), Problem.class));
            }
            throw new IOException("The server at %s answered %d.".formatted(address, status));
        } finally {
            connection.disconnect();
        }
    }

    private int send(HttpURLConnection connection, @Nullable Object body) throws IOException {
        try {
            if (body != null) {
                connection.setDoOutput(true);
                connection.setRequestProperty("Content-Type", "application/json");
                connection.getOutputStream().write(Json.MAPPER.writeValueAsBytes(body));
            }
            return connection.getResponseCode();
        } catch (IOException e) {
            String doubt = e instanceof ConnectException
                            || e instanceof SSLHandshakeException
                            || connection.getRequestMethod().equals("GET")
                    ? ""
                    : " `strew audit` tells whether the change was made.";
            throw new IOException(
                    "The server at %s does not answer: %s.%s".formatted(address, e.getMessage(), doubt), e);
        }
    }

    private static String text(InputStream body) throws IOException {
        try (body) {
            return new String(body.readNBytes(MOST_BYTES), UTF_8);
        }
    }
}
