package strew.gateway.s3;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.function.Function;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.protocol.UriCoding;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.ListQuery;
import strew.store.Listing;

/// What the listings by key have in common: the page that is wanted, and how its names are to be written.
record ListForm(ListQuery query, boolean urlEncoded) {
    /// Writes the inside of one entry's element.
    @FunctionalInterface
    interface EntryWriter<T> {
        void write(T entry) throws IOException;
    }

    private static final CharMatcher MISREAD = XmlWriter.FORBIDDEN.or(CharMatcher.anyOf("%+"));

    static ListForm of(S3Request request, String sizeParameter, String after) {
        String encoding = request.parameter("encoding-type");
        if (!encoding.isEmpty() && !encoding.equals("url")) {
            throw S3Error.INVALID_ARGUMENT.because("encoding-type must be url, or be left out.");
        }
        int most = request.count(sizeParameter, S3Limits.PAGE, S3Limits.PAGE);
        var query = new ListQuery(request.parameter("prefix"), request.parameter("delimiter"), after, most);
        return new ListForm(query, !encoding.isEmpty());
    }

    String encode(String name) {
        return urlEncoded ? UriCoding.encodePath(name) : name;
    }

    /// Encodes the prefix of a version 1 listing only if it must. Some SDKs decode it and botocore does not, so plain
    /// text suits both.
    String encodeSparingly(String name) {
        return MISREAD.matchesAnyOf(name) ? encode(name) : name;
    }

    <T> void write(XmlWriter xml, Listing<T> page, Function<T, String> entryName, EntryWriter<T> entries)
            throws IOException {
        if (!query.delimiter().isEmpty()) {
            xml.element("Delimiter", encode(query.delimiter()));
        }
        if (urlEncoded) {
            xml.element("EncodingType", "url");
        }
        xml.element("IsTruncated", page.next() != null);
        for (T entry : page.entries()) {
            xml.group(entryName.apply(entry), _ -> entries.write(entry));
        }
        for (String prefix : page.commonPrefixes()) {
            xml.group("CommonPrefixes", _ -> xml.element("Prefix", encode(prefix)));
        }
    }
}
