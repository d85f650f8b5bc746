package strew.gateway.s3.call;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.payload.BodyHeaders;
import strew.gateway.s3.payload.Payload;
import strew.gateway.s3.xml.XmlReader;
import strew.gateway.s3.xml.XmlTree;

/// Reads XML bodies, within one budget for all requests.
public final class Documents {
    /// Acts on a document that has passed every check.
    @FunctionalInterface
    public interface Action<T> {
        void accept(T document) throws IOException;
    }

    /// In bytes of XML. What is made of them takes up to about four times as much.
    private static final int BUDGET_BYTES = XmlReader.MAX_BYTES * 3 / 2;
    /// Stands for a parser's own buffers.
    private static final int LEAST_BYTES = 16 * 1024;

    private static final int SETTING_BYTES = 1 << 20;
    /// A parsed tree takes about this many times more memory for each byte than a grammar's own records do.
    private static final int TREE_WEIGHT = 8;

    private final RequestMemory budget = new RequestMemory(BUDGET_BYTES, Duration.ofSeconds(20));

    /// Parses and verifies the body, and acts on it if the caller is still authorized. Its memory is reserved until
    /// that ends.
    public <T> void read(Call call, BodyHeaders declared, String root, XmlReader.Grammar<T> grammar, Action<T> action)
            throws IOException {
        Payload body = call.document(declared);
        int bytes = declared.length() < 0 ? XmlReader.MAX_BYTES : (int) Math.max(declared.length(), LEAST_BYTES);
        try (var _ = budget.reserve(bytes)) {
            T document = XmlReader.read(body, root, grammar);
            body.verified();
            call.permit().confirm();
            action.accept(document);
        }
    }

    /// Reads and verifies a setting, and checks that the caller is still authorized to put it.
    public <T> T setting(Call call, String root, Function<XmlTree, T> meaning) throws IOException {
        BodyHeaders declared = call.bodyHeaders();
        Payload body = call.body(declared, Set.of(), SETTING_BYTES, S3Error.MAX_MESSAGE_LENGTH_EXCEEDED);
        int bytes = declared.length() < 0 ? SETTING_BYTES : (int) declared.length();
        try (var _ = budget.reserve(LEAST_BYTES + TREE_WEIGHT * bytes)) {
            XmlTree tree = XmlReader.read(body, root, XmlReader::tree);
            body.verified();
            T setting = meaning.apply(tree);
            call.permit().confirm();
            return setting;
        }
    }

    /// Reads an object's setting as the headers that a PUT would give it in, which a policy may have conditions on.
    public Map<String, String> asHeaders(Call call, String root, Function<XmlTree, Map<String, String>> meaning)
            throws IOException {
        return setting(call, root, meaning.andThen(headers -> {
            call.permit().useConditionHeaders(headers);
            return headers;
        }));
    }
}
