package strew.gateway.admin;

import com.google.common.base.Splitter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.gateway.admin.api.ProblemCode;
import strew.gateway.admin.api.ProblemException;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.UriCoding;

/// A request's path and query. Each part is decoded once, after the split, so a name may hold a slash.
record RequestTarget(List<String> segments, Map<String, String> query) {
    static RequestTarget parse(String raw) {
        String[] halves = raw.split("\\?", 2);
        Map<String, String> query = new LinkedHashMap<>();
        for (String pair : Splitter.on('&').omitEmptyStrings().split(halves.length == 1 ? "" : halves[1])) {
            String[] parts = pair.replace('+', ' ').split("=", 2);
            String name = decode(parts[0]);
            if (query.put(name, parts.length == 1 ? "" : decode(parts[1])) != null) {
                throw new ProblemException(ProblemCode.BAD_REQUEST, "The query gives " + name + " twice.", name);
            }
        }
        return new RequestTarget(
                Route.segments(halves[0]).stream().map(RequestTarget::decode).toList(), query);
    }

    private static String decode(String raw) {
        try {
            return UriCoding.decode(raw);
        } catch (S3Exception _) {
            throw new ProblemException(
                    ProblemCode.BAD_REQUEST, "The path and the query must be percent-encoded UTF-8.");
        }
    }
}
