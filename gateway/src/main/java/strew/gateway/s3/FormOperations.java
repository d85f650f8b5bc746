package strew.gateway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import strew.gateway.http.Exchange;
import strew.gateway.s3.access.Authorizer;
import strew.gateway.s3.auth.Authenticator;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.form.Form;
import strew.gateway.s3.form.FormPolicy;
import strew.gateway.s3.payload.BodyHeaders;
import strew.gateway.s3.payload.Payload;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.protocol.Tags;
import strew.gateway.s3.protocol.UnsupportedHeaders;
import strew.gateway.s3.protocol.UriCoding;
import strew.gateway.s3.xml.XmlReader;
import strew.gateway.s3.xml.XmlTree;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Actor;
import strew.store.ObjectInfo;

/// Takes a browser's upload: a form whose fields stand for a PUT's headers, and are authorised as those.
final class FormOperations {
    private static final Pattern HEADER_FIELD = Pattern.compile(
            "x-amz-(?!(algorithm|credential|date|signature|security-token|content-sha256|copy-source.*|decoded-.*|trailer)$)[\\w.-]+"
                    + "|cache-control|expires|content-(type|disposition|encoding|language|md5)");
    /// Fields after the file, and the last boundary.
    private static final int MOST_LEFT_OVER = 64 * 1024;

    private final Authenticator authenticator;
    private final Authorizer authorizer;
    private final WriteOperations writes;

    FormOperations(Authenticator authenticator, Authorizer authorizer, WriteOperations writes) {
        this.authenticator = authenticator;
        this.authorizer = authorizer;
        this.writes = writes;
    }

    void post(Exchange exchange, S3Request request, String bucket) throws IOException {
        Form form = Form.read(request.header("content-type"), exchange.body());
        var fields = new HashMap<>(form.fields());
        if (!fields.containsKey("key")) {
            throw S3Error.INVALID_ARGUMENT.because("The form needs a field named key, before its file.");
        }
        String key = requireNonNull(fields.get("key"));
        if (key.contains("${filename}") && form.fileName().length() > S3Limits.KEY_BYTES) {
            throw S3Error.KEY_TOO_LONG_ERROR.because("The file's name is longer than a key may be.");
        }
        var name = new ObjectName(bucket, key.replace("${filename}", form.fileName()));
        fields.put("key", name.key());
        fields.put("bucket", bucket);
        Caller caller = authenticator.authenticateForm(fields);
        String policy = fields.get("policy");
        FormPolicy.Sizes sizes =
                policy == null ? FormPolicy.Sizes.ANY : FormPolicy.check(policy, fields, Instant.now());

        var put = new S3Request("PUT", UriCoding.encodePath("/" + bucket + "/" + name.key()), headers(request, fields));
        var operation = new Operation.PutObject(name);
        UnsupportedHeaders.check(put, operation, false);
        var call = new Call(exchange, put, authorizer.authorize(exchange, put, caller, operation));
        ObjectInfo made = Actor.as(
                call.actor(),
                () -> writes.store(
                        call,
                        name,
                        BodyHeaders.of(put, -1),
                        (declared, wanted) -> new Payload(
                                atLeast(sizes.least(), form.file()),
                                declared,
                                null,
                                wanted,
                                sizes.most(),
                                S3Error.ENTITY_TOO_LARGE)));
        ByteStreams.exhaust(ByteStreams.limit(exchange.body(), MOST_LEFT_OVER));
        respond(
                call,
                fields,
                name,
                request.urlOf(name, exchange.secure()),
                Conditions.quote(made.description().etag()));
    }

    private static HttpHeaders headers(S3Request request, Map<String, String> fields) throws IOException {
        var headers = new DefaultHttpHeaders();
        for (String told : List.of("referer", "user-agent")) {
            headers.add(told, request.sentHeaders().getAll(told));
        }
        fields.forEach((name, value) -> {
            if (name.equals("acl") || HEADER_FIELD.matcher(name).matches()) {
                headers.set(name.equals("acl") ? "x-amz-acl" : name, S3Request.headerValue(name, value));
            }
        });
        String tagging = fields.get("tagging");
        if (tagging != null) {
            XmlTree tags =
                    XmlReader.read(new ByteArrayInputStream(tagging.getBytes(UTF_8)), "Tagging", XmlReader::tree);
            headers.set(Tags.HEADER, Tags.header(Tags.read(tags, Tags.MOST_OF_AN_OBJECT)));
        }
        return headers;
    }

    private static InputStream atLeast(long least, InputStream file) {
        var counted = new CountingInputStream(file);
        return new FilterInputStream(counted) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = in.read(into, offset, length);
                if (count < 0 && counted.getCount() < least) {
                    throw S3Error.ENTITY_TOO_SMALL.because("The form's policy asks for at least " + least + " bytes.");
                }
                return count;
            }
        };
    }

    private static void respond(Call call, Map<String, String> fields, ObjectName name, String location, String etag)
            throws IOException {
        String redirect = fields.getOrDefault("success_action_redirect", fields.getOrDefault("redirect", ""));
        // As in S3, an address that cannot be used is ignored.
        if (redirect.matches("(?i)https?://[!-~&&[^#]]+")) {
            call.responseHeaders()
                    .set(
                            "Location",
                            redirect + (redirect.contains("?") ? "&" : "?") + "bucket=" + name.bucket() + "&key="
                                    + UriCoding.encodeComponent(name.key()) + "&etag="
                                    + UriCoding.encodeComponent(etag));
            call.exchange().respond(303);
            return;
        }
        call.responseHeaders().set("Location", location);
        switch (fields.getOrDefault("success_action_status", "")) {
            case "200" -> call.exchange().respond(200);
            case "201" ->
                XmlWriter.respondPlain(
                        call.exchange(),
                        201,
                        "PostResponse",
                        xml -> xml.label("Location", location)
                                .element("Bucket", name.bucket())
                                .label("Key", name.key())
                                .element("ETag", etag));
            default -> call.exchange().respond(204);
        }
    }
}
