package strew.gateway.s3.xml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ctc.wstx.stax.WstxOutputFactory;
import com.google.common.base.CharMatcher;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamWriter2;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.Exchange;

/// Writes one XML document.
public final class XmlWriter {
    /// What goes inside an element.
    @FunctionalInterface
    public interface Content {
        void write(XmlWriter xml) throws IOException;
    }

    private interface Step {
        void run() throws XMLStreamException, IOException;
    }

    /// The characters that XML 1.0 cannot carry.
    public static final CharMatcher FORBIDDEN = CharMatcher.inRange('\0', '\037')
            .and(CharMatcher.noneOf("\t\n\r"))
            .or(CharMatcher.inRange((char) 0xfffe, (char) 0xffff));

    private static final String CONTENT_TYPE = "application/xml";
    private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";
    private static final String NAMESPACE = "http://s3.amazonaws.com/doc/2006-03-01/";
    private static final WstxOutputFactory FACTORY = new WstxOutputFactory();
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    static {
        // Some clients look for the declaration as S3 writes it.
        FACTORY.getConfig().doUseDoubleQuotesInXmlDecl(true);
        FACTORY.getConfig().doSupportNamespaces(false);
    }

    private final XMLStreamWriter2 out;

    private XmlWriter(XMLStreamWriter2 out) {
        this.out = out;
    }

    /// As S3 does for work that may take minutes: if the answer is late, it is 200 and white space, and then the result
    /// or the error.
    public static void keepAlive(Exchange exchange) {
        exchange.keepAlive(CONTENT_TYPE, DECLARATION);
    }

    /// Answers 200 with a small document.
    public static void respond(Exchange exchange, String root, Content content) throws IOException {
        respondPlain(exchange, 200, root, inNamespace(content));
    }

    /// Answers 200 with a document that may be large, and is never held whole.
    public static void stream(Exchange exchange, String root, Content content) throws IOException {
        exchange.responseHeaders().set("Content-Type", CONTENT_TYPE);
        write(exchange.stream(200, Exchange.UNKNOWN_LENGTH), root, inNamespace(content));
    }

    /// Answers with a document that has no namespace. With one, botocore would not recognize an error.
    public static void respondPlain(Exchange exchange, int status, String root, Content content) throws IOException {
        var bytes = new ByteArrayOutputStream(512);
        write(bytes, root, content);
        exchange.respond(status, CONTENT_TYPE, bytes.toByteArray());
    }

    private static Content inNamespace(Content content) {
        return xml -> content.write(xml.attribute("xmlns", NAMESPACE));
    }

    private static void write(OutputStream sink, String root, Content content) throws IOException {
        run(() -> {
            var out = (XMLStreamWriter2) FACTORY.createXMLStreamWriter(sink, "UTF-8");
            out.writeStartDocument("UTF-8", "1.0");
            new XmlWriter(out).group(root, content);
            out.close();
        });
    }

    public XmlWriter group(String name, Content content) throws IOException {
        return step(() -> {
            out.writeStartElement(name);
            content.write(this);
            out.writeFullEndElement();
        });
    }

    public XmlWriter attribute(String name, String value) throws IOException {
        return step(() -> out.writeAttribute(name, value));
    }

    /// Writes a value exactly. A forbidden character goes out as a reference, as S3 sends it: a strict client then
    /// fails, which is better than its being told of a key that does not exist.
    public XmlWriter element(String name, Object value) throws IOException {
        String text = value instanceof Instant time ? TIME.format(time) : value.toString();
        return group(
                name,
                _ -> run(() -> {
                    int from = 0;
                    for (int at = FORBIDDEN.indexIn(text); at >= 0; at = FORBIDDEN.indexIn(text, from)) {
                        out.writeCharacters(text.substring(from, at));
                        out.writeRaw("&#" + (int) text.charAt(at) + ";");
                        from = at + 1;
                    }
                    out.writeCharacters(text.substring(from));
                }));
    }

    /// Writes nothing for null.
    public XmlWriter optional(String name, @Nullable Object value) throws IOException {
        return value == null ? this : element(name, value);
    }

    public XmlWriter each(String name, List<String> values) throws IOException {
        for (String value : values) {
            element(name, value);
        }
        return this;
    }

    /// Writes text that the client only displays, so that any parser can read the rest of the document.
    public XmlWriter label(String name, String text) throws IOException {
        // JSON can spell half of a surrogate pair, and to truncate can leave one. Encoding replaces it.
        String whole = new String(text.getBytes(UTF_8), UTF_8);
        return element(name, FORBIDDEN.replaceFrom(whole, (char) 0xfffd));
    }

    /// Writes a user, whose name is also its canonical id.
    public XmlWriter user(String name, String user) throws IOException {
        return group(name, _ -> element("ID", user).element("DisplayName", user));
    }

    private XmlWriter step(Step step) throws IOException {
        run(step);
        return this;
    }

    private static void run(Step step) throws IOException {
        try {
            step.run();
        } catch (XMLStreamException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }
}
