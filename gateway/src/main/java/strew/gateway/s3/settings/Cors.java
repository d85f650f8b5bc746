package strew.gateway.s3.settings;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.Exchange;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.protocol.StrictJson;
import strew.store.Buckets;
import strew.store.StoreException;

/// Tells browsers which other sites may use a bucket. It grants nothing: the request itself is authorised as any
/// other.
public final class Cors {
    static final String SETTING = "cors";

    private static final String METHOD = "access-control-request-method";
    private static final String HEADERS = "access-control-request-headers";
    private static final int MOST_ASKED_HEADERS = 100;

    record Rules(List<Rule> rules) {}

    record Rule(
            @Nullable String id,
            List<String> origins,
            List<String> methods,
            List<String> headers,
            List<String> exposed,
            @Nullable Long maxAge) {
        boolean matches(String origin, String method, List<String> asked) {
            return methods.contains(method)
                    && anyFits(origins, origin)
                    && asked.stream().allMatch(name -> anyFits(headers, name));
        }

        private static boolean anyFits(List<String> patterns, String given) {
            String text = Ascii.toLowerCase(given);
            return patterns.stream().map(Ascii::toLowerCase).anyMatch(pattern -> {
                int star = pattern.indexOf('*');
                return star < 0
                        ? pattern.equals(text)
                        : text.length() >= pattern.length() - 1
                                && text.startsWith(pattern.substring(0, star))
                                && text.endsWith(pattern.substring(star + 1));
            });
        }
    }

    private final Buckets buckets;

    public Cors(Buckets buckets) {
        this.buckets = buckets;
    }

    static List<Rule> rulesOf(Buckets buckets, String bucket) {
        String stored = buckets.setting(bucket, SETTING);
        return stored == null ? List.of() : StrictJson.load(stored, Rules.class).rules();
    }

    /// Answers a browser's preflight request. `headers` are the result of [#headersFor] for it.
    public static void preflight(Exchange exchange, S3Request request, Map<String, String> headers) {
        if (request.header("origin") == null || request.header(METHOD) == null) {
            throw S3Error.BAD_REQUEST.because("OPTIONS needs the headers Origin and Access-Control-Request-Method.");
        }
        if (!headers.containsKey("Access-Control-Allow-Origin")) {
            throw S3Error.ACCESS_FORBIDDEN.because(
                    "No CORS rule of the bucket allows that origin, method and headers.");
        }
        exchange.respond(200);
    }

    /// What the response to a request gets, even if it is an error.
    public Map<String, String> headersFor(S3Request request) {
        String origin = request.header("origin");
        if (origin == null) {
            return Map.of();
        }
        String bucket = Iterables.get(Splitter.on('/').split(request.path()), 1);
        List<Rule> rules = S3Errors.unless(StoreException.Reason.NO_SUCH_BUCKET, () -> rulesOf(buckets, bucket));
        if (rules == null || rules.isEmpty()) {
            return Map.of();
        }
        String method = requireNonNullElse(request.header(METHOD), request.method());
        List<String> asked = Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .limit(MOST_ASKED_HEADERS)
                .splitToList(Strings.nullToEmpty(request.header(HEADERS)));
        var headers = new HashMap<String, String>();
        headers.put("Vary", "Origin, Access-Control-Request-Headers, Access-Control-Request-Method");
        rules.stream()
                .filter(rule -> rule.matches(origin, method, asked))
                .findFirst()
                .ifPresent(rule -> {
                    boolean anyone = rule.origins().contains("*");
                    headers.put("Access-Control-Allow-Origin", anyone ? "*" : origin);
                    headers.put("Access-Control-Allow-Credentials", anyone ? "" : "true");
                    headers.put("Access-Control-Allow-Methods", String.join(", ", rule.methods()));
                    headers.put("Access-Control-Allow-Headers", String.join(", ", asked));
                    headers.put("Access-Control-Expose-Headers", String.join(", ", rule.exposed()));
                    headers.put("Access-Control-Max-Age", Objects.toString(rule.maxAge(), ""));
                });
        return Maps.filterValues(headers, value -> !value.isEmpty());
    }
}
