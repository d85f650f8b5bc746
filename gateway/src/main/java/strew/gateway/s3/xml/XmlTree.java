package strew.gateway.s3.xml;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
/// An element of a small document, such as a setting. Whatever is asked of it and not there is `MalformedXML`.
///
/// @param text empty if it has children

public record XmlTree(String name, String text, List<XmlTree> children) {
    /// Fails if it has a child of another name, or text in place of its children.
    public XmlTree only(String... names) {
        if (names.length > 0 && !text.isBlank()) {
            throw S3Error.MALFORMED_XML.because(name + " holds elements, and no text.");
        }
        for (XmlTree child : children) {
            if (!List.of(names).contains(child.name())) {
                throw S3Error.MALFORMED_XML.because(
                        "The element " + Ascii.truncate(child.name(), 64, "...") + " is not expected in " + name + ".");
            }
        }
        return this;
    }

    public List<XmlTree> all(String child) {
        return children.stream().filter(each -> each.name().equals(child)).toList();
    }

    public boolean has(String child) {
        return !all(child).isEmpty();
    }

    public XmlTree one(String child) {
        List<XmlTree> found = all(child);
        if (found.size() != 1) {
            throw S3Error.MALFORMED_XML.because(name + " needs one " + child + ".");
        }
        return found.getFirst();
    }

    /// A child, or in its absence one that holds nothing.
    public XmlTree orEmpty(String child) {
        return has(child) ? one(child) : new XmlTree(child, "", List.of());
    }

    /// A child's text without white space around it, or null if there is no such child.
    public @Nullable String word(String child) {
        return has(child) ? one(child).only().text().strip() : null;
    }

    /// A child's text, which must be one of some words.
    public String oneOf(String child, String... words) {
        String word = one(child).only().text().strip();
        if (!List.of(words).contains(word)) {
            throw S3Error.MALFORMED_XML.because(child + " must be " + String.join(" or ", words) + ".");
        }
        return word;
    }

    /// False if there is no such child.
    public boolean flag(String child) {
        return has(child) && Boolean.parseBoolean(oneOf(child, "true", "false", "TRUE", "FALSE", "True", "False"));
    }

    public @Nullable Long number(String child) {
        String word = word(child);
        Long number = word == null ? null : Longs.tryParse(word);
        if (word != null && number == null) {
            throw S3Error.MALFORMED_XML.because(child + " must be a whole number.");
        }
        return number;
    }
}
