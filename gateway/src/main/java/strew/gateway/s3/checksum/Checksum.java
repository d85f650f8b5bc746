package strew.gateway.s3.checksum;

import static java.util.Objects.requireNonNullElse;

import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Part;

/// A checksum as S3 writes it: base64, followed by `-N` if it is a composite of N parts.
public record Checksum(Algorithm algorithm, String value) {
    private static final Pattern VALUE = Pattern.compile("([^-]*)(-[1-9]\\d{0,4})?");

    public static Checksum of(Algorithm algorithm, byte[] digest) {
        return new Checksum(algorithm, Base64.getEncoder().encodeToString(digest));
    }

    /// Reads a value that a client sent.
    public static Checksum parse(Algorithm algorithm, String text) {
        Matcher value = VALUE.matcher(text);
        byte[] digest = value.matches() ? decode(value.group(1), algorithm.width()) : null;
        if (digest == null) {
            throw S3Error.INVALID_REQUEST.because(
                    "The value of " + algorithm.header() + " must be the base64 of " + algorithm.width() + " bytes.");
        }
        return new Checksum(algorithm, of(algorithm, digest).value() + requireNonNullElse(value.group(2), ""));
    }

    /// Decodes base64, or gives null unless it holds exactly `width` bytes.
    public static byte @Nullable [] decode(String base64, int width) {
        try {
            byte[] bytes = Base64.getDecoder().decode(base64);
            return bytes.length == width ? bytes : null;
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    /// Finds the one checksum in a request's headers or an object's attributes, if there is one.
    public static @Nullable Checksum within(Map<String, String> headers) {
        Checksum found = null;
        for (var header : headers.entrySet()) {
            Algorithm algorithm = Algorithm.ofHeader(header.getKey());
            if (algorithm != null) {
                if (found != null) {
                    throw S3Error.INVALID_REQUEST.because("A request may carry only one x-amz-checksum- value.");
                }
                found = parse(algorithm, header.getValue());
            }
        }
        return found;
    }

    /// Finds one of a part's checksums.
    public static @Nullable Checksum of(Part part, Algorithm algorithm) {
        String value = part.description().attributes().get(algorithm.header());
        return value == null ? null : new Checksum(algorithm, value);
    }

    public ChecksumType type() {
        return value.contains("-") ? ChecksumType.COMPOSITE : ChecksumType.FULL_OBJECT;
    }

    /// Whether a client's value names this checksum. It may leave out the count of parts.
    public boolean confirms(Checksum claimed) {
        return algorithm == claimed.algorithm && (value.equals(claimed.value) || value.startsWith(claimed.value + "-"));
    }

    public void addTo(Map<String, String> attributes) {
        attributes.put(algorithm.header(), value);
    }

    /// Puts an object's checksum on a response.
    public void send(HttpHeaders response) {
        response.set(algorithm.header(), value).set(ChecksumType.HEADER, type().name());
    }

    public void write(XmlWriter xml) throws IOException {
        xml.element(algorithm.element(), value).element("ChecksumType", type());
    }
}
