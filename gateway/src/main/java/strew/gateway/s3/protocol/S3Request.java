package strew.gateway.s3.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;

/// A request's method, path, parameters and headers, decoded once.
public final class S3Request {
    /// The parameters that carry a presigned request's signature, in version 4.
    public static final Set<String> SIGNING_PARAMETERS = Set.of(
            "X-Amz-Algorithm",
            "X-Amz-Credential",
            "X-Amz-Date",
            "X-Amz-Expires",
            "X-Amz-SignedHeaders",
            "X-Amz-Signature");

    private static final Set<String> VERSION_2_PARAMETERS = Set.of("AWSAccessKeyId", "Signature", "Expires");

    /// The standard headers that presigners copy into the query.
    private static final Set<String> COPIED_HEADERS = Set.of(
            "cache-control",
            "content-disposition",
            "content-encoding",
            "content-language",
            "content-md5",
            "content-type");

    /// Those of them that version 2 signs. The holder of a link could add any other.
    private static final Set<String> VERSION_2_COPIED_HEADERS = Set.of("content-md5", "content-type");

    private static final Pattern ORIGIN = Pattern.compile("(?i)https?://[^/?]*/?");
    private static final Pattern HEADER_NAME = Pattern.compile("[a-z0-9!#$%&'*+.^_`|~-]+");
    private static final CharMatcher CONTROL =
            CharMatcher.inRange('\0', '\037').or(CharMatcher.is('\177')).and(CharMatcher.isNot('\t'));
    private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

    private final String method;
    private final String rawPath;
    private final String sentPath;
    private final @Nullable String hostedBucket;
    private final List<Domains.Split> unknownHost;
    private final HttpHeaders sentHeaders;
    private final SortedMap<String, String> parameters = new TreeMap<>();
    private final SortedMap<String, String> headers = new TreeMap<>();

    public S3Request(String method, String target, HttpHeaders sentHeaders) {
        this(method, target, sentHeaders, Domains.NONE);
    }

    public S3Request(String method, String target, HttpHeaders sentHeaders, Domains domains) {
        Matcher origin = ORIGIN.matcher(target);
        String local = origin.lookingAt() ? "/" + target.substring(origin.end()) : target;
        if (!local.startsWith("/")) {
            throw S3Error.INVALID_URI.because("The path must begin with a slash.");
        }
        int mark = local.indexOf('?');
        this.method = method;
        this.rawPath = mark < 0 ? local : local.substring(0, mark);
        this.sentPath = UriCoding.decode(rawPath);
        this.sentHeaders = sentHeaders;
        for (String name : sentHeaders.names()) {
            headers.computeIfAbsent(Ascii.toLowerCase(name), _ -> String.join(",", sentHeaders.getAll(name)));
        }
        this.hostedBucket = domains.bucketIn(headers.getOrDefault("host", ""));
        this.unknownHost = domains.splitUnknown(headers.getOrDefault("host", ""));
        if (mark >= 0) {
            Splitter.on('&').omitEmptyStrings().split(local.substring(mark + 1)).forEach(this::addParameter);
        }
        parameters.forEach((name, value) -> {
            if (copiesHeader(name)) {
                addCopiedHeader(Ascii.toLowerCase(name), headerValue(name, value));
            }
        });
    }

    private void addParameter(String pair) {
        int equals = pair.indexOf('=');
        String name = UriCoding.decodeQuery(equals < 0 ? pair : pair.substring(0, equals));
        String value = equals < 0 ? "" : UriCoding.decodeQuery(pair.substring(equals + 1));
        if (parameters.put(name, value) != null) {
            throw S3Error.INVALID_ARGUMENT.because("The parameter " + name + " is given twice.");
        }
        // Presigners move x-amz- headers into the query, where they must mean the same.
        if (standsForHeader(name)) {
            headers.putIfAbsent(Ascii.toLowerCase(name), headerValue(name, value));
        }
    }

    /// Version 4 signs the parameter, so a header that the link's holder adds must not displace it. Version 2 signs the
    /// header's value and no parameter, so there the parameter only stands in for a header that was not sent.
    private void addCopiedHeader(String name, String value) {
        String sent = headers.putIfAbsent(name, value);
        if (sent == null || sent.equals(value) || presignedWithVersion2()) {
            return;
        }
        if (name.equals("content-md5")) {
            throw S3Error.BAD_DIGEST.because("The header Content-MD5 differs from the parameter of that name.");
        }
        headers.put(name, value);
    }

    private boolean copiesHeader(String parameter) {
        Set<String> copied = presignedWithVersion2() ? VERSION_2_COPIED_HEADERS : COPIED_HEADERS;
        return presigned() && copied.contains(Ascii.toLowerCase(parameter));
    }

    public static boolean standsForHeader(String parameter) {
        String name = Ascii.toLowerCase(parameter);
        return name.startsWith("x-amz-")
                && HEADER_NAME.matcher(name).matches()
                && !SIGNING_PARAMETERS.contains(parameter);
    }

    /// Turns a parameter's text into a header's bytes, or refuses text that could break out of a header.
    public static String headerValue(String parameter, String text) {
        if (CONTROL.matchesAnyOf(text)) {
            throw S3Error.INVALID_ARGUMENT.because("The parameter " + parameter + " holds a control character.");
        }
        return new String(text.trim().getBytes(UTF_8), ISO_8859_1);
    }

    /// Reads a decimal number of up to 18 digits with no sign, or gives -1.
    public static long number(String text) {
        return text.isEmpty() || text.length() > 18 || !DIGIT.matchesAllOf(text) ? -1 : Long.parseLong(text);
    }

    public String method() {
        return method;
    }

    /// The path as it was sent.
    public String rawPath() {
        return rawPath;
    }

    /// The same, decoded.
    public String sentPath() {
        return sentPath;
    }

    /// `/bucket/key`, wherever the request names its bucket.
    public String path() {
        return hostedBucket == null ? sentPath : "/" + hostedBucket + sentPath;
    }

    /// The bucket in the host name, if the request is in the virtual-hosted style.
    public @Nullable String hostedBucket() {
        return hostedBucket;
    }

    /// The buckets that the host name could hold, if it is under no domain.
    public List<Domains.Split> unknownHost() {
        return unknownHost;
    }

    /// Where this request's sender finds an object of the bucket that it names.
    public String urlOf(ObjectName name, boolean secure) {
        return (secure ? "https://" : "http://")
                + headers.getOrDefault("host", "")
                + UriCoding.encodePath((hostedBucket == null ? "/" + name.bucket() : "") + "/" + name.key());
    }

    public boolean presigned() {
        return has("X-Amz-Signature") || presignedWithVersion2();
    }

    public boolean presignedWithVersion2() {
        return has("AWSAccessKeyId") || has("Signature");
    }

    /// Whether a parameter is part of this request's signature or a presigner's copy of a header, and so says nothing
    /// of its operation.
    public boolean signsWith(String parameter) {
        return SIGNING_PARAMETERS.contains(parameter)
                || copiesHeader(parameter)
                || (VERSION_2_PARAMETERS.contains(parameter) && presignedWithVersion2());
    }

    /// The headers as they were sent, which is how they are signed.
    public HttpHeaders sentHeaders() {
        return sentHeaders;
    }

    /// The headers by lower-case name, with repeats joined, and with those that came as parameters.
    public SortedMap<String, String> headers() {
        return Collections.unmodifiableSortedMap(headers);
    }

    public @Nullable String header(String name) {
        return headers.get(name);
    }

    /// A header that holds a length, or -1 if it is absent.
    public long lengthHeader(String name) {
        String text = headers.get(name);
        return text == null ? -1 : requireNumber(name, text);
    }

    public SortedMap<String, String> parameters() {
        return Collections.unmodifiableSortedMap(parameters);
    }

    public boolean has(String parameter) {
        return parameters.containsKey(parameter);
    }

    /// A parameter's value, which is empty if it is absent.
    public String parameter(String name) {
        return parameters.getOrDefault(name, "");
    }

    /// A parameter that holds a count, cut down to `most`.
    public int count(String name, int ifAbsent, int most) {
        String text = parameter(name);
        return text.isEmpty() ? ifAbsent : (int) Math.min(requireNumber(name, text), most);
    }

    private static long requireNumber(String name, String text) {
        long number = number(text);
        if (number < 0) {
            throw S3Error.INVALID_ARGUMENT.because(name + " must be a whole number, 0 or more.");
        }
        return number;
    }
}
