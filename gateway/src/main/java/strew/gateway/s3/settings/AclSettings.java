package strew.gateway.s3.settings;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Acl;
import strew.gateway.s3.access.AclReader;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Bucket;

/// The ACLs of buckets and objects.
final class AclSettings {
    private static final String ROOT = "AccessControlPolicy";

    private AclSettings() {}

    record OfBucket(AccessSettings access, Documents documents) implements Setting<String> {
        @Override
        public void get(Call call, String bucket) throws IOException {
            respond(call, call.permit().access().acl());
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            Acl acl = asked(call, documents, null);
            access.change(call, bucket, present -> present.withAcl(acl));
        }
    }

    record OfObject(Targets targets, Documents documents) implements Setting<ObjectName> {
        @Override
        public void get(Call call, ObjectName name) throws IOException {
            respond(call, Acl.within(targets.head(call, name).description().attributes()));
        }

        @Override
        public void put(Call call, ObjectName name) throws IOException {
            call.permit().confirm();
            String owner = Acl.within(targets.head(call, name).description().attributes())
                    .owner();
            Acl acl = asked(call, documents, owner);
            call.permit().access().checkAllowed(acl);
            targets.amend(call, name, object -> {
                var attributes = new TreeMap<>(object.description().attributes());
                if (!Objects.equals(owner, Acl.within(attributes).owner())) {
                    throw S3Error.OPERATION_ABORTED.because("Someone else has just replaced the object.");
                }
                call.permit().requireToReplaceAcl(acl, name, object);
                acl.addTo(attributes);
                return object.description().withAttributes(attributes);
            });
        }
    }

    private static Acl asked(Call call, Documents documents, @Nullable String owner) throws IOException {
        AclReader reader = call.permit().acls(owner);
        Map<String, String> headers = call.request().headers();
        if (!AclReader.asks(headers)) {
            return documents.setting(call, ROOT, reader::ofDocument);
        }
        if (call.document(call.bodyHeaders()).read() >= 0) {
            throw S3Error.UNEXPECTED_CONTENT.because("An ACL comes in headers or in the body, not both.");
        }
        return reader.ofHeaders(headers);
    }

    private static void respond(Call call, Acl stored) throws IOException {
        Acl acl = call.permit().access().aclsOff() ? Acl.PRIVATE : stored;
        call.respond(
                ROOT,
                xml -> xml.user("Owner", acl.ownerIn(call.bucket())).group("AccessControlList", _ -> {
                    for (Acl.Grant grant : acl.grants()) {
                        xml.group(
                                "Grant",
                                _ -> xml.group("Grantee", _ -> writeGrantee(xml, grant, call.bucket()))
                                        .element("Permission", grant.permission()));
                    }
                }));
    }

    private static void writeGrantee(XmlWriter xml, Acl.Grant grant, Bucket bucket) throws IOException {
        xml.attribute("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
        if (grant.group() != null) {
            xml.attribute("xsi:type", "Group").element("URI", grant.group().uri());
        } else {
            String user = requireNonNullElse(grant.user(), bucket.owner());
            xml.attribute("xsi:type", "CanonicalUser").element("ID", user).element("DisplayName", user);
        }
    }
}
