package strew.gateway.s3;

import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.Exchange;
import strew.gateway.s3.access.Action;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.checksum.ChecksumType;
import strew.gateway.s3.encryption.Encryption;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.ByteRange;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.LockHeaders;
import strew.gateway.s3.protocol.Metadata;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Description;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Part;

/// Gets and describes objects.
final class ReadOperations {
    /// The status of an answer, and the bytes that it is about.
    private record Answer(int status, ByteRange range) {}

    private final Targets targets;
    private final Expirations expirations;

    ReadOperations(Targets targets, Expirations expirations) {
        this.targets = targets;
        this.expirations = expirations;
    }

    void head(Call call, Operation.HeadObject head) {
        Encryption encryption = Encryption.forReading(call.request(), call.confidential());
        Answer answer = describe(call, head.name(), targets.head(call, head.name()), head.partNumber(), encryption);
        call.exchange().stream(answer.status(), answer.range().length());
    }

    /// The status line waits for the first piece of the body, so an outage is an error status and not a cut body.
    void get(Call call, Operation.GetObject get) throws IOException {
        Encryption encryption = Encryption.forReading(call.request(), call.confidential());
        try (OpenObject object = targets.open(call, get.name())) {
            call.sendVersion(object.info());
            Answer answer = describe(call, get.name(), object.info(), get.partNumber(), encryption);
            ByteRange range = answer.range();
            OutputStream response = call.exchange().stream(answer.status(), range.length());
            if (range.length() > 0) {
                try (InputStream bytes = encryption.read(object, range.offset(), range.length())) {
                    bytes.transferTo(response);
                }
            }
        }
    }

    /// Decides the answer, and sets its headers.
    private Answer describe(Call call, ObjectName name, ObjectInfo object, int partNumber, Encryption encryption) {
        Description opened = encryption.open(object.description());
        S3Request request = call.request();
        if (partNumber > 0 && request.header("range") != null) {
            throw S3Error.INVALID_REQUEST.because("A request may have a Range or a partNumber, not both.");
        }
        // Anyone could otherwise link to a public object as a web page of this origin.
        if (call.permit().caller() == null
                && request.parameters().keySet().stream().anyMatch(key -> key.startsWith("response-"))) {
            throw S3Error.INVALID_REQUEST.because("Only a signed request may override the response's headers.");
        }
        HttpHeaders headers = call.responseHeaders();
        headers.set("ETag", Conditions.quote(object.description().etag()))
                .set("Last-Modified", Exchange.date(object.modified()));
        Metadata.send(object.description().attributes(), request, headers);
        if (!Conditions.of(request.headers()).checkRead(object)) {
            headers.remove("Content-Type").remove("Content-Encoding");
            return new Answer(304, new ByteRange(0, 0));
        }
        encryption.send(headers.set("Accept-Ranges", "bytes"));
        sendSettings(call, name, object);
        if (partNumber > 0 && !object.parts().isEmpty()) {
            headers.set("x-amz-mp-parts-count", object.parts().size());
        }
        ByteRange range = partNumber > 0 ? part(object, partNumber) : range(request, object);
        if ("ENABLED".equalsIgnoreCase(request.header("x-amz-checksum-mode"))) {
            sendChecksum(Checksum.within(opened.attributes()), object, range, partNumber, encryption, headers);
        }
        if (range == null || object.size() == 0) {
            return new Answer(200, new ByteRange(0, object.size()));
        }
        headers.set("Content-Range", range.describe(object.size()));
        return new Answer(206, range);
    }

    /// Sends tags, retention and legal hold, each only to a caller who could also request it separately.
    private void sendSettings(Call call, ObjectName name, ObjectInfo object) {
        Description description = object.description();
        HttpHeaders headers = call.responseHeaders();
        if (!description.tags().isEmpty() && call.permit().may(Action.GET_OBJECT_TAGGING, name, object)) {
            headers.set("x-amz-tagging-count", description.tags().size());
        }
        if (description.retention() != null && call.permit().may(Action.GET_OBJECT_RETENTION, name, object)) {
            LockHeaders.of(description.retention()).forEach(headers::set);
        }
        if (description.legalHold() != null && call.permit().may(Action.GET_OBJECT_LEGAL_HOLD, name, object)) {
            headers.set(LockHeaders.HOLD, LockHeaders.status(description.held()));
        }
        if (name.version() == null) {
            expirations.send(call, object);
        }
    }

    private static @Nullable ByteRange range(S3Request request, ObjectInfo object) {
        String range = request.header("range");
        String ifRange = request.header("if-range");
        return range == null || (ifRange != null && !Conditions.sameState(ifRange, object))
                ? null
                : ByteRange.ofHeader(range, object.size());
    }

    /// Parts count from 1 without gaps, whatever numbers they were uploaded under.
    private static ByteRange part(ObjectInfo object, int number) {
        List<Part> parts = object.parts();
        int count = Math.max(1, parts.size());
        if (number > count) {
            throw S3Error.INVALID_PART_NUMBER.because("The object's last part is number " + count + ".");
        }
        if (parts.isEmpty()) {
            return new ByteRange(0, object.size());
        }
        long offset =
                parts.subList(0, number - 1).stream().mapToLong(Part::size).sum();
        return new ByteRange(offset, parts.get(number - 1).size());
    }

    /// Clients verify any checksum against the bytes that they receive, so one is sent only if it covers exactly those.
    private static void sendChecksum(
            @Nullable Checksum whole,
            ObjectInfo object,
            @Nullable ByteRange range,
            int partNumber,
            Encryption encryption,
            HttpHeaders headers) {
        if (whole == null) {
            return;
        }
        if (partNumber > 0 && !object.parts().isEmpty()) {
            Checksum part = Checksum.of(encryption.open(object.parts().get(partNumber - 1)), whole.algorithm());
            if (part != null) {
                headers.set(part.algorithm().header(), part.value())
                        .set(ChecksumType.HEADER, whole.type().name());
            }
        } else if (range == null || range.length() == object.size()) {
            whole.send(headers);
        }
    }
}
