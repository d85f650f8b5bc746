package strew.gateway.s3.settings;

import strew.gateway.s3.protocol.S3Error;
import com.google.common.base.Strings;
import strew.store.Buckets;
import java.io.IOException;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.encryption.Encryption;
import strew.gateway.s3.xml.XmlTree;
/// A bucket's default encryption. As in S3, every bucket has SSE-S3, and to delete the setting returns to that.

record EncryptionSetting(Buckets buckets, Documents documents) implements Setting<String> {
    private static final String ROOT = "ServerSideEncryptionConfiguration";
    private static final String DEFAULT = "ApplyServerSideEncryptionByDefault";
    private static final String BUCKET_KEY = "BucketKeyEnabled";
    private static final String BLOCKED = "BlockedEncryptionTypes";

    @Override
    public void get(Call call, String bucket) throws IOException {
        call.respond(
                ROOT,
                xml -> xml.group(
                        "Rule",
                        _ -> xml.group(DEFAULT, _ -> xml.element("SSEAlgorithm", "AES256"))
                                .element(BUCKET_KEY, InertOption.BUCKET_KEY.get(buckets, bucket))));
    }

    @Override
    public void put(Call call, String bucket) throws IOException {
        boolean bucketKey = documents.setting(call, ROOT, root -> {
            XmlTree rule = root.only("Rule").one("Rule").only(DEFAULT, BUCKET_KEY, BLOCKED);
            XmlTree byDefault = rule.one(DEFAULT).only("SSEAlgorithm", "KMSMasterKeyID");
            String algorithm = byDefault.oneOf("SSEAlgorithm", "AES256", "aws:kms", "aws:kms:dsse");
            if (!algorithm.equals("AES256") || !Strings.isNullOrEmpty(byDefault.word("KMSMasterKeyID"))) {
                throw Encryption.noKms();
            }
            if (rule.orEmpty(BLOCKED).only("EncryptionType").children().stream()
                    .anyMatch(type -> !type.text().strip().equals("NONE"))) {
                throw S3Error.NOT_IMPLEMENTED.because("Blocking a type of encryption is not supported. A bucket policy can deny it.");
            }
            return rule.flag(BUCKET_KEY);
        });
        InertOption.BUCKET_KEY.set(buckets, bucket, String.valueOf(bucketKey));
    }

    @Override
    public void delete(Call call, String bucket) {
        InertOption.BUCKET_KEY.set(buckets, bucket, InertOption.BUCKET_KEY.byDefault());
    }
}
