package strew.gateway.s3;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Permit;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.payload.BodyHeaders;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.HttpTime;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.xml.XmlReader;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Deletion;
import strew.store.ObjectInfo;
import strew.store.Precondition;
import strew.store.StoreException;
import strew.store.StoredObjects;

/// Deletes objects, one at a time or in batches.
final class DeleteOperations {
    /// One key of a batch.
    private record Target(
            String key,
            @Nullable String versionId,
            @Nullable String etag,
            @Nullable String size,
            @Nullable String modified) {
        /// Fails unless the object has the size and the time that are given. Times compare in whole seconds.
        void check(ObjectInfo found) {
            Instant time = HttpTime.parse(modified);
            if ((size != null && S3Request.number(size.strip()) != found.size())
                    || (modified != null
                            && (time == null
                                    || time.getEpochSecond() != found.modified().getEpochSecond()))) {
                throw S3Error.PRECONDITION_FAILED.because("The object has another Size or LastModifiedTime.");
            }
        }
    }

    private record Batch(List<Target> targets, boolean quiet) {}

    private final StoredObjects objects;
    private final Documents documents;

    DeleteOperations(StoredObjects objects, Documents documents) {
        this.objects = objects;
        this.documents = documents;
    }

    void one(Call call, ObjectName name) {
        Conditions conditions = Conditions.of(call.request().headers());
        Precondition precondition = call.permit().confirming(conditions::checkDelete);
        Deletion.Done done = objects.delete(
                name.bucket(),
                new Deletion(name.key(), name.version(), call.permit().bypasses(name), precondition));
        if (done.version() != null) {
            call.responseHeaders().set(Targets.VERSION_ID, done.version());
        }
        if (done.marker()) {
            call.responseHeaders().set(Targets.DELETE_MARKER, "true");
        }
        call.exchange().respond(204);
    }

    void batch(Call call, String bucket) throws IOException {
        BodyHeaders declared = call.bodyHeaders();
        if (declared.md5() == null && declared.algorithm() == null) {
            throw S3Error.INVALID_REQUEST.because("A batch delete needs Content-MD5 or an x-amz-checksum- value.");
        }
        documents.read(call, declared, "Delete", DeleteOperations::readBatch, batch -> {
            Map<Target, Deletion.Outcome> outcomes = delete(call.permit(), bucket, batch.targets());
            call.stream("DeleteResult", xml -> {
                for (Target target : batch.targets()) {
                    Deletion.Outcome outcome = requireNonNull(outcomes.get(target));
                    boolean done = outcome instanceof Deletion.Done;
                    if (!done || !batch.quiet()) {
                        xml.group(done ? "Deleted" : "Error", _ -> writeResult(xml, target, outcome));
                    }
                }
            });
        });
    }

    /// A failure of the store fails the whole request, since clients retry that and not a key's own error.
    private Map<Target, Deletion.Outcome> delete(Permit permit, String bucket, List<Target> targets) {
        var outcomes = new HashMap<Target, Deletion.Outcome>();
        var deletions = new LinkedHashMap<Target, Deletion>();
        for (Target target : targets) {
            try {
                deletions.put(target, deletion(permit, bucket, target));
            } catch (S3Exception e) {
                outcomes.put(target, new Deletion.Refused(e));
            }
        }
        if (!deletions.isEmpty()) {
            Iterator<Deletion.Outcome> results =
                    objects.deleteAll(bucket, List.copyOf(deletions.values())).iterator();
            deletions.keySet().forEach(target -> outcomes.put(target, results.next()));
        }
        return outcomes;
    }

    private static Deletion deletion(Permit permit, String bucket, Target target) {
        var name = new ObjectName(bucket, target.key(), target.versionId());
        // A condition on size or time reveals something of the object, as one on the ETag does, and so needs the same
        // right.
        boolean probes = target.size() != null || target.modified() != null;
        var conditions = new Conditions(target.etag() == null && probes ? "*" : target.etag(), null, null, null);
        return new Deletion(name.key(), name.version(), permit.bypasses(name), found -> {
            permit.requireToDelete(name, conditions, found);
            conditions.checkDelete(found);
            if (found != null) {
                target.check(found);
            }
        });
    }

    private static void writeResult(XmlWriter xml, Target target, Deletion.Outcome outcome) throws IOException {
        xml.element("Key", target.key());
        if (target.versionId() != null) {
            xml.label("VersionId", target.versionId());
        }
        switch (outcome) {
            case Deletion.Done done -> {
                if (done.marker()) {
                    xml.element("DeleteMarker", true).optional("DeleteMarkerVersionId", done.version());
                }
            }
            case Deletion.Refused(RuntimeException cause) -> {
                S3Exception refusal = switch (cause) {
                    case S3Exception known -> known;
                    case StoreException locked -> S3Errors.of(locked, false);
                    default -> throw cause;
                };
                xml.element("Code", refusal.error().code()).label("Message", refusal.getMessage());
            }
        }
    }

    private static Batch readBatch(XmlReader xml) throws XMLStreamException {
        var targets = new ArrayList<Target>();
        boolean quiet = false;
        while (targets.size() <= S3Limits.PAGE && xml.nextChild()) {
            switch (xml.name()) {
                case "Object" -> targets.add(readTarget(xml));
                case "Quiet" -> quiet = Boolean.parseBoolean(xml.text().trim());
                default -> throw xml.unexpected();
            }
        }
        if (targets.isEmpty() || targets.size() > S3Limits.PAGE) {
            throw S3Error.MALFORMED_XML.because("A batch delete takes from 1 to " + S3Limits.PAGE + " keys.");
        }
        return new Batch(targets, quiet);
    }

    private static Target readTarget(XmlReader xml) throws XMLStreamException {
        var fields = new HashMap<String, String>();
        while (xml.nextChild()) {
            String field = xml.name();
            switch (field) {
                case "Key", "VersionId", "ETag", "Size", "LastModifiedTime" -> {}
                default -> throw xml.unexpected();
            }
            if (fields.put(field, xml.text()) != null) {
                throw xml.unexpected();
            }
        }
        String key = fields.get("Key");
        if (key == null) {
            throw S3Error.MALFORMED_XML.because("Each Object needs a Key.");
        }
        return new Target(
                key,
                Strings.emptyToNull(fields.get("VersionId")),
                fields.get("ETag"),
                fields.get("Size"),
                fields.get("LastModifiedTime"));
    }
}
