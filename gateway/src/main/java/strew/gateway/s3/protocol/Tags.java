package strew.gateway.s3.protocol;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.xml.XmlTree;
import strew.gateway.s3.xml.XmlWriter;
/// The tags of an object or a bucket, in their two forms.

public final class Tags {
    public static final String HEADER = "x-amz-tagging";
    public static final int MOST_OF_AN_OBJECT = 10;
    public static final int MOST_OF_A_BUCKET = 50;

    private static final int LONGEST_KEY = 128;
    private static final int LONGEST_VALUE = 256;

    private Tags() {}

    /// Reads the header, which is a form's query string.
    public static SortedMap<String, String> within(Map<String, String> headers) {
        var tags = new TreeMap<String, String>();
        for (String pair : Splitter.on('&').omitEmptyStrings().split(headers.getOrDefault(HEADER, ""))) {
            List<String> sides = Splitter.on('=').limit(2).splitToList(pair);
            String value = sides.size() == 1 ? "" : UriCoding.decodeQuery(sides.getLast());
            add(tags, UriCoding.decodeQuery(sides.getFirst()), value, MOST_OF_AN_OBJECT);
        }
        return tags;
    }

    public static String header(Map<String, String> tags) {
        return tags.entrySet().stream()
                .map(tag -> UriCoding.encodeComponent(tag.getKey()) + "=" + UriCoding.encodeComponent(tag.getValue()))
                .collect(Collectors.joining("&"));
    }

    /// Reads a `Tagging` document.
    public static SortedMap<String, String> read(XmlTree tagging, int most) {
        return readEach(tagging.only("TagSet").orEmpty("TagSet").only("Tag"), most);
    }

    /// Reads an element's `Tag` children.
    public static SortedMap<String, String> readEach(XmlTree parent, int most) {
        var tags = new TreeMap<String, String>();
        for (XmlTree tag : parent.all("Tag")) {
            add(
                    tags,
                    tag.only("Key", "Value").one("Key").text(),
                    tag.orEmpty("Value").only().text(),
                    most);
        }
        return tags;
    }

    public static void writeEach(XmlWriter xml, Map<String, String> tags) throws IOException {
        for (var tag : tags.entrySet()) {
            xml.group("Tag", _ -> xml.element("Key", tag.getKey()).element("Value", tag.getValue()));
        }
    }

    private static void add(Map<String, String> tags, String key, String value, int most) {
        if (key.isEmpty() || key.length() > LONGEST_KEY || value.length() > LONGEST_VALUE) {
            throw S3Error.INVALID_TAG.because(
                    "A tag's key has 1 to " + LONGEST_KEY + " characters, and its value up to " + LONGEST_VALUE + ".");
        }
        if (XmlWriter.FORBIDDEN.matchesAnyOf(key + value)) {
            throw S3Error.INVALID_TAG.because("A tag cannot hold control characters.");
        }
        if (tags.put(key, value) != null) {
            throw S3Error.INVALID_TAG.because("The tag " + key + " is given twice.");
        }
        if (tags.size() > most) {
            throw S3Error.INVALID_TAG.because("There may be at most " + most + " tags.");
        }
    }
}
