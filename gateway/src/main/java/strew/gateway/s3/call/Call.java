package strew.gateway.s3.call;

import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.util.Set;
import strew.gateway.http.Exchange;
import strew.gateway.s3.access.Permit;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.payload.BodyHeaders;
import strew.gateway.s3.payload.Payload;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.xml.XmlReader;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Bucket;
import strew.store.ObjectInfo;

/// A request that has been authorised, and the way to answer it.
public record Call(Exchange exchange, S3Request request, Permit permit) {
    /// The region that every bucket is said to be in. Clients assume it when they are told no other.
    public static final String REGION = "us-east-1";

    public Bucket bucket() {
        return permit.bucket();
    }

    /// What history calls the caller.
    public String actor() {
        Caller caller = permit.caller();
        return caller == null ? "(unsigned)" : caller.name();
    }

    /// Whether nobody on the network could have read the request.
    public boolean confidential() {
        return exchange.secure() || exchange.fromLoopback();
    }

    public HttpHeaders responseHeaders() {
        return exchange.responseHeaders();
    }

    /// Says which version the response is about, if the bucket has versions.
    public void sendVersion(ObjectInfo object) {
        if (bucket().versioning().versioned() || !object.version().equals(ObjectInfo.NULL_VERSION)) {
            responseHeaders().set(Targets.VERSION_ID, object.version());
        }
    }

    public BodyHeaders bodyHeaders() {
        return BodyHeaders.of(request, exchange.bodyLength());
    }

    /// The body as the content of an object or a part.
    public Payload content(BodyHeaders declared, Set<Algorithm> wanted) {
        if (exchange.bodyLength() == 0 && request.header("content-length") == null) {
            throw S3Error.MISSING_CONTENT_LENGTH.because("An upload needs Content-Length, or a chunked body.");
        }
        return body(declared, wanted, S3Limits.BODY_BYTES, S3Error.ENTITY_TOO_LARGE);
    }

    /// The body as an XML document.
    public Payload document(BodyHeaders declared) {
        return body(declared, Set.of(), XmlReader.MAX_BYTES, S3Error.MAX_MESSAGE_LENGTH_EXCEEDED);
    }

    public Payload body(BodyHeaders declared, Set<Algorithm> wanted, long maxBytes, S3Error tooLarge) {
        Caller caller = permit.caller();
        return new Payload(
                exchange.body(), declared, caller == null ? null : caller.signer(), wanted, maxBytes, tooLarge);
    }

    /// For the operations whose clients look for an error inside a 200: copies and completion.
    public void keepAlive() {
        XmlWriter.keepAlive(exchange);
    }

    public void respond(String root, XmlWriter.Content content) throws IOException {
        XmlWriter.respond(exchange, root, content);
    }

    public void stream(String root, XmlWriter.Content content) throws IOException {
        XmlWriter.stream(exchange, root, content);
    }
}
