package strew.gateway.s3.xml;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import strew.gateway.http.BadRequestException;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

/// Walks one XML document, and keeps none of it unless asked for a tree. Otherwise the caller refuses each element
/// that it does not know, so nesting goes no deeper than the caller's own grammar.
public final class XmlReader {
    /// Reads the root element's children.
    @FunctionalInterface
    public interface Grammar<T> {
        T read(XmlReader xml) throws XMLStreamException;
    }

    public static final int MAX_BYTES = 8 << 20;

    private static final int MAX_TEXT = 16 * 1024;
    private static final int MAX_ATTRIBUTES = 16;

    private static final int MAX_DEPTH = 32;
    private static final int MAX_ELEMENTS = 50_000;

    /// Some SDKs name a root after their own type or field, and other servers take that.
    private static final Map<String, String> ROOT_ALIASES = Map.of(
            "CompletedMultipartUpload", "CompleteMultipartUpload",
            "MultipartUpload", "CompleteMultipartUpload",
            "BucketLifecycleConfiguration", "LifecycleConfiguration",
            "ObjectLockRetention", "Retention",
            "ObjectLockLegalHold", "LegalHold",
            "CreateBucketConstraint", "CreateBucketConfiguration");

    private final XMLStreamReader in;
    private int elements;

    private XmlReader(XMLStreamReader in) {
        this.in = in;
    }

    /// Reads a document to its very end. The caller bounds the stream.
    public static <T> T read(InputStream body, String root, Grammar<T> grammar) throws IOException {
        try {
            XMLStreamReader in = factory().createXMLStreamReader(body);
            var xml = new XmlReader(in);
            if (!xml.nextChild() || !(xml.name().equals(root) || root.equals(ROOT_ALIASES.get(xml.name())))) {
                throw S3Error.MALFORMED_XML.because("The root element must be " + root + ".");
            }
            T result = grammar.read(xml);
            while (in.hasNext()) {
                in.next();
            }
            in.close();
            return result;
        } catch (XMLStreamException e) {
            if (e.getCause() instanceof BadRequestException cause) {
                throw cause;
            }
            throw S3Error.MALFORMED_XML.because("The XML cannot be read: "
                    + Ascii.truncate(String.valueOf(e.getMessage()).replace('\n', ' '), 300, "..."));
        }
    }

    /// Moves to the current element's next child, or to its end if there is none.
    public boolean nextChild() throws XMLStreamException {
        return in.nextTag() == XMLStreamConstants.START_ELEMENT;
    }

    public String name() {
        return in.getLocalName();
    }

    /// Reads the current element's text, untrimmed, and moves to its end.
    public String text() throws XMLStreamException {
        String text = in.getElementText();
        if (text.length() > MAX_TEXT) {
            throw S3Error.MALFORMED_XML.because("An element may hold at most " + MAX_TEXT + " characters.");
        }
        return text;
    }

    /// Reads the current element whole, and moves to its end.
    public XmlTree tree() throws XMLStreamException {
        if (++elements > MAX_ELEMENTS) {
            throw S3Error.MALFORMED_XML.because("A setting may have at most " + MAX_ELEMENTS + " elements.");
        }
        String name = name();
        var text = new StringBuilder();
        var children = new ArrayList<XmlTree>();
        while (in.next() != XMLStreamConstants.END_ELEMENT) {
            if (in.isStartElement()) {
                children.add(tree());
            } else if (in.getEventType() != XMLStreamConstants.COMMENT && in.hasText()) {
                text.append(in.getText());
            }
        }
        if (!children.isEmpty() && !text.toString().isBlank()) {
            throw S3Error.MALFORMED_XML.because("An element holds both text and other elements.");
        }
        return new XmlTree(name, children.isEmpty() ? text.toString() : "", List.copyOf(children));
    }

    /// The error for an element that does not belong where it is.
    public S3Exception unexpected() {
        return S3Error.MALFORMED_XML.because("The element " + Ascii.truncate(name(), 64, "...") + " is not expected.");
    }

    /// A factory remembers the names in its documents, so a shared one would grow with what clients send.
    private static XMLInputFactory factory() {
        var factory = new WstxInputFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, MAX_TEXT);
        factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, MAX_DEPTH);
        factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, MAX_TEXT);
        factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTES_PER_ELEMENT, MAX_ATTRIBUTES);
        // Keys may hold control characters, which clients send as references.
        factory.setProperty(WstxInputProperties.P_ALLOW_XML11_ESCAPED_CHARS_IN_XML10, true);
        factory.getConfig().doParseLazily(false);
        factory.getConfig().doInternNames(false);
        return factory;
    }
}
