package strew.gateway.s3;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import strew.gateway.s3.access.Acl;
import strew.gateway.s3.access.ConditionValues;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.checksum.ChecksumPlan;
import strew.gateway.s3.encryption.Encryption;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.payload.BodyHeaders;
import strew.gateway.s3.payload.Digests;
import strew.gateway.s3.payload.Payload;
import strew.gateway.s3.protocol.ByteRange;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Description;
import strew.store.Draft;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Part;
import strew.store.Precondition;
import strew.store.StoreException;
import strew.store.StoredObjects;
import strew.store.Upload;
import strew.store.Uploads;
import strew.store.engine.Store;

/// Begins, fills, completes and aborts multipart uploads.
///
/// An upload's attributes hold what was said of the object, the checksum plan and any conditions, each under the name
/// of the header that brought it, and who began it.
final class MultipartOperations {
    static final String INITIATOR = "initiator";

    private final StoredObjects objects;
    private final Uploads uploads;
    private final Targets targets;
    private final Documents documents;
    private final Copies copies;
    private final WriteOperations writes;

    MultipartOperations(Store store, Targets targets, Documents documents, Copies copies, WriteOperations writes) {
        this.objects = store.objects();
        this.uploads = store.uploads();
        this.targets = targets;
        this.documents = documents;
        this.copies = copies;
        this.writes = writes;
    }

    /// Conditions given here are judged now, and again at completion.
    void create(Call call, ObjectName name) throws IOException {
        Map<String, String> headers = call.request().headers();
        Encryption encryption = Encryption.forWriting(call.request(), call.confidential());
        var attributes = new TreeMap<>(NewObject.of(call, name).attributes());
        attributes.putAll(encryption.hide(new TreeMap<>()));
        ChecksumPlan plan = ChecksumPlan.within(headers);
        if (plan != null) {
            attributes.putAll(plan.headers());
            plan.headers().forEach(call.responseHeaders()::set);
        }
        attributes.putAll(Maps.filterKeys(
                headers,
                header -> Conditions.WRITE_HEADERS.contains(header) || ConditionValues.describesObject(header)));
        Caller caller = call.permit().caller();
        if (caller != null) {
            attributes.put(INITIATOR, caller.name());
        }
        WriteOperations.checkConditionsEarly(objects, name, Conditions.of(headers));
        Upload upload = uploads.create(name.bucket(), name.key(), attributes);
        encryption.send(call.responseHeaders());
        call.respond(
                "InitiateMultipartUploadResult",
                xml -> xml.element("Bucket", name.bucket())
                        .label("Key", name.key())
                        .element("UploadId", upload.id()));
    }

    void uploadPart(Call call, Operation.UploadPart part) throws IOException {
        BodyHeaders declared = call.bodyHeaders();
        Encryption encryption = Encryption.forWriting(call.request(), call.confidential());
        Upload upload = opened(part, encryption);
        ChecksumPlan plan = ChecksumPlan.within(upload.attributes());
        Algorithm sent = declared.algorithm();
        if (plan != null && sent != null && sent != plan.algorithm()) {
            throw S3Error.INVALID_REQUEST.because(
                    "The upload began with " + plan.algorithm() + ", but the part has " + sent + ".");
        }
        Algorithm needed = plan == null ? Algorithm.DEFAULT : plan.algorithm();
        Set<Algorithm> kept = EnumSet.of(needed, requireNonNullElse(sent, needed));
        Payload content = call.content(declared, kept);
        Encryption.Writing writing = encryption.beginPart(upload);
        try (Draft draft =
                objects.write(part.bucket(), call.permit().tenant(), writing.encrypt(content), declared.length())) {
            Digests digests = content.verified();
            Description description = writing.describe(digests.etag(), digests.attributes(kept));
            call.permit().confirm();
            uploads.putPart(draft, part.name().key(), part.uploadId(), part.partNumber(), description);
            encryption.send(call.responseHeaders().set("ETag", Conditions.quote(description.etag())));
            if (sent != null || plan != null) {
                Checksum checksum = digests.checksum(requireNonNullElse(sent, needed));
                call.responseHeaders().set(checksum.algorithm().header(), checksum.value());
            }
        }
        call.exchange().respond(200);
    }

    void copyPart(Call call, Operation.UploadPartCopy copy) throws IOException {
        S3Request request = call.request();
        Encryption from = Encryption.ofCopySource(request, call.confidential());
        Encryption to = Encryption.forWriting(request, call.confidential());
        Upload upload = opened(copy, to);
        ChecksumPlan plan = ChecksumPlan.within(upload.attributes());
        Algorithm needed = plan == null ? Algorithm.DEFAULT : plan.algorithm();
        Part part;
        try (OpenObject source = targets.openSource(call, copy.source())) {
            from.open(source.info().description());
            String header = request.header("x-amz-copy-source-range");
            long size = source.info().size();
            ByteRange range = header == null ? new ByteRange(0, size) : ByteRange.ofCopyHeader(header, size);
            Copies.checkSource(request, source.info(), range.length());
            to.send(call.responseHeaders());
            call.keepAlive();
            part = copies.rewrite(
                    call,
                    () -> from.read(source, range.offset(), range.length()),
                    range.length(),
                    to.beginPart(upload),
                    Set.of(needed),
                    (draft, content) -> to.open(
                            uploads.putPart(draft, copy.name().key(), copy.uploadId(), copy.partNumber(), content)));
        }
        call.respond("CopyPartResult", xml -> {
            xml.element("LastModified", part.modified())
                    .element("ETag", Conditions.quote(part.description().etag()));
            if (plan != null) {
                xml.element(
                        needed.element(),
                        requireNonNull(Checksum.of(part, needed)).value());
            }
        });
    }

    void complete(Call call, Operation.CompleteMultipartUpload complete) throws IOException {
        ObjectName name = complete.name();
        String id = complete.uploadId();
        BodyHeaders declared = call.bodyHeaders();
        Encryption encryption = Encryption.forWriting(call.request(), call.confidential());
        Conditions conditions = Conditions.of(call.request().headers());
        Upload upload =
                S3Errors.unless(StoreException.Reason.NO_SUCH_UPLOAD, () -> uploads.get(name.bucket(), name.key(), id));
        if (upload == null) {
            madeBy(name, id);
        }
        Conditions earlier = Conditions.of(upload == null ? Map.of() : upload.attributes());
        call.permit().requireReadIfProbing(earlier, name);
        if (upload != null) {
            call.permit().requireToSetAcl(Acl.within(upload.attributes()), name);
        }
        Precondition precondition = call.permit().confirming(current -> {
            earlier.checkWrite(current);
            conditions.checkWrite(current);
        });
        documents.read(call, declared.withoutChecksum(), "CompleteMultipartUpload", Completion::readParts, listed -> {
            var completion = Completion.of(
                    call.request(), listed, encryption, call.permit().locks());
            call.keepAlive();
            ObjectInfo made = S3Errors.unless(
                    StoreException.Reason.NO_SUCH_UPLOAD,
                    () -> uploads.complete(
                            name.bucket(), name.key(), id, call.permit().tenant(), completion, precondition));
            if (made == null) {
                // A client that lost the response is repeating its request.
                made = madeBy(name, id);
                completion.checkRepeats(made);
            }
            writes.sendNewObjectHeaders(call, encryption, made);
            respondCompleted(call, name, completion.shown(made.description()));
        });
    }

    void abort(Call call, Operation.AbortMultipartUpload abort) {
        uploads.abort(abort.bucket(), abort.name().key(), abort.uploadId());
        call.exchange().respond(204);
    }

    /// Fails unless the part comes with the key that the upload began with, if any.
    private Upload opened(Operation.OnUpload part, Encryption encryption) {
        Upload upload = uploads.get(part.bucket(), part.name().key(), part.uploadId());
        encryption.open(upload.attributes(), S3Error.INVALID_REQUEST);
        return upload;
    }

    /// Finds the object that an upload has become.
    private ObjectInfo madeBy(ObjectName name, String id) {
        ObjectInfo object =
                S3Errors.unless(StoreException.Reason.NO_SUCH_KEY, () -> objects.head(name.bucket(), name.key()));
        if (object == null || !id.equals(object.uploadId())) {
            throw S3Error.NO_SUCH_UPLOAD.because("There is no such upload. It may have been completed or aborted.");
        }
        return object;
    }

    private static void respondCompleted(Call call, ObjectName name, Description object) throws IOException {
        Checksum checksum = Checksum.within(object.attributes());
        call.respond("CompleteMultipartUploadResult", xml -> {
            xml.label("Location", call.request().urlOf(name, call.exchange().secure()))
                    .element("Bucket", name.bucket())
                    .label("Key", name.key())
                    .element("ETag", Conditions.quote(object.etag()));
            if (checksum != null) {
                checksum.write(xml);
            }
        });
    }
}
