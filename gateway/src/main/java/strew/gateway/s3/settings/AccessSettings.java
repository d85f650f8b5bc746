package strew.gateway.s3.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.io.IOException;
import java.util.Set;
import java.util.function.UnaryOperator;
import strew.gateway.s3.access.BucketAccess;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.policy.BucketPolicy;
import strew.store.Buckets;

/// A bucket's policy, ownership controls and public access block.
record AccessSettings(Buckets buckets, Documents documents) {
    void change(Call call, String bucket, UnaryOperator<BucketAccess> change) {
        buckets.changeSetting(bucket, BucketAccess.SETTING, stored -> {
            call.permit().confirm();
            return change.apply(BucketAccess.load(stored)).store();
        });
    }

    static void status(Call call, String bucket) throws IOException {
        boolean open = call.permit().access().opensToPublic(bucket);
        call.respond("PolicyStatus", xml -> xml.element("IsPublic", open));
    }

    final class Policy implements Setting<String> {
        @Override
        public void get(Call call, String bucket) throws IOException {
            String text = call.permit().access().policy();
            if (text == null) {
                throw Settings.none(S3Error.NO_SUCH_BUCKET_POLICY);
            }
            call.exchange().respond(200, "application/json", text.getBytes(UTF_8));
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            byte[] bytes = call.body(call.bodyHeaders(), Set.of(), BucketPolicy.MAX_BYTES, S3Error.MALFORMED_POLICY)
                    .readAllBytes();
            if (!Utf8.isWellFormed(bytes)) {
                throw S3Error.MALFORMED_POLICY.because("A policy must be saved as UTF-8.");
            }
            change(call, bucket, access -> access.withPolicy(new String(bytes, UTF_8), bucket));
        }

        @Override
        public void delete(Call call, String bucket) {
            change(call, bucket, access -> access.withPolicy(null, bucket));
        }
    }

    final class OwnershipControls implements Setting<String> {
        private static final String ROOT = "OwnershipControls";

        @Override
        public void get(Call call, String bucket) throws IOException {
            BucketAccess.Ownership ownership = call.permit().access().ownership();
            if (ownership == null) {
                throw Settings.none(S3Error.OWNERSHIP_CONTROLS_NOT_FOUND_ERROR);
            }
            call.respond(ROOT, xml -> xml.group("Rule", _ -> xml.element("ObjectOwnership", ownership.word())));
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            BucketAccess.Ownership ownership = documents.setting(
                    call,
                    ROOT,
                    root -> BucketAccess.Ownership.named(
                            root.only("Rule")
                                    .one("Rule")
                                    .only("ObjectOwnership")
                                    .one("ObjectOwnership")
                                    .text()
                                    .strip(),
                            S3Error.MALFORMED_XML));
            change(call, bucket, access -> access.withOwnership(ownership));
        }

        @Override
        public void delete(Call call, String bucket) {
            change(call, bucket, access -> access.withOwnership(null));
        }
    }

    final class PublicAccessBlock implements Setting<String> {
        private static final String ROOT = "PublicAccessBlockConfiguration";
        private static final String BLOCK_ACLS = "BlockPublicAcls";
        private static final String IGNORE_ACLS = "IgnorePublicAcls";
        private static final String BLOCK_POLICY = "BlockPublicPolicy";
        private static final String RESTRICT = "RestrictPublicBuckets";

        @Override
        public void get(Call call, String bucket) throws IOException {
            BucketAccess.Block block = call.permit().access().block();
            if (block == null) {
                throw Settings.none(S3Error.NO_SUCH_PUBLIC_ACCESS_BLOCK_CONFIGURATION);
            }
            call.respond(
                    ROOT,
                    xml -> xml.element(BLOCK_ACLS, block.blockAcls())
                            .element(IGNORE_ACLS, block.ignoreAcls())
                            .element(BLOCK_POLICY, block.blockPolicy())
                            .element(RESTRICT, block.restrictPolicy()));
        }

        @Override
        public void put(Call call, String bucket) throws IOException {
            BucketAccess.Block block = documents.setting(call, ROOT, root -> {
                root.only(BLOCK_ACLS, IGNORE_ACLS, BLOCK_POLICY, RESTRICT);
                return new BucketAccess.Block(
                        root.flag(BLOCK_ACLS), root.flag(IGNORE_ACLS), root.flag(BLOCK_POLICY), root.flag(RESTRICT));
            });
            change(call, bucket, access -> access.withBlock(block));
        }

        @Override
        public void delete(Call call, String bucket) {
            change(call, bucket, access -> access.withBlock(null));
        }
    }
}
