package strew.gateway.s3.settings;

import java.io.IOException;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.xml.XmlTree;
import strew.store.Buckets;

/// The settings of features that strew lacks. Each reads as it does in S3 while the feature is off. A request that
/// would turn it on is refused.
final class AbsentFeatures {
    private AbsentFeatures() {}

    /// A feature whose "off" state is an error response.
    record NotFound(S3Error absence) implements Setting<String> {
        @Override
        public void get(Call call, String bucket) {
            throw Settings.none(absence);
        }
    }

    /// A feature whose "off" state is an empty document.
    record Empty(Documents documents, String root) implements Setting<String> {
        @Override
        public void get(Call call, String bucket) throws IOException {
            call.respond(root, _ -> {});
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            XmlTree asked = documents.setting(call, root, tree -> tree);
            if (!asked.children().isEmpty() || !asked.text().isBlank()) {
                throw S3Error.NOT_IMPLEMENTED.because("Only an empty " + root + " is supported.");
            }
        }
    }

    /// A feature whose "off" state is an empty list of configurations.
    record EmptyList(String root) implements Setting<String> {
        @Override
        public void get(Call call, String bucket) throws IOException {
            if (call.request().has("id")) {
                throw Settings.none(S3Error.NO_SUCH_CONFIGURATION);
            }
            call.respond(root, xml -> xml.element("IsTruncated", false));
        }
    }

    record RequestPayment(Documents documents) implements Setting<String> {
        private static final String ROOT = "RequestPaymentConfiguration";
        private static final String OWNER = "BucketOwner";

        @Override
        public void get(Call call, String bucket) throws IOException {
            call.respond(ROOT, xml -> xml.element("Payer", OWNER));
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            String payer =
                    documents.setting(call, ROOT, root -> root.only("Payer").oneOf("Payer", OWNER, "Requester"));
            if (!payer.equals(OWNER)) {
                throw S3Error.NOT_IMPLEMENTED.because("Charging the requester is not supported.");
            }
        }
    }

    record Acceleration(Buckets buckets, Documents documents) implements Setting<String> {
        private static final String ROOT = "AccelerateConfiguration";

        @Override
        public void get(Call call, String bucket) throws IOException {
            String status = InertOption.ACCELERATION.get(buckets, bucket);
            call.respond(ROOT, xml -> xml.optional("Status", status.isEmpty() ? null : status));
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            String status =
                    documents.setting(call, ROOT, root -> root.only("Status").oneOf("Status", "Enabled", "Suspended"));
            if (status.equals("Enabled")) {
                throw S3Error.NOT_IMPLEMENTED.because("Transfer acceleration is not supported.");
            }
            InertOption.ACCELERATION.set(buckets, bucket, status);
        }
    }
}
