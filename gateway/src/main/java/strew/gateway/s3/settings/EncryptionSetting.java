package strew.gateway.s3.settings;

import com.google.common.base.Strings;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.encryption.Encryption;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.xml.XmlTree;
import strew.store.Buckets;

/// A bucket's default encryption. As in S3, every bucket has SSE-S3, and to delete the setting returns to that.
record EncryptionSetting(Buckets buckets, Documents documents) implements Setting<String> {
    private static final String ROOT = "ServerSideEncryptionConfiguration";
    private static final String DEFAULT = "ApplyServerSideEncryptionByDefault";
    private static final String BUCKET_KEY = "BucketKeyEnabled";
    private static final String BLOCKED = "BlockedEncryptionTypes";
    private static final String TYPE = "EncryptionType";
    private static final String NONE = "NONE";

    @Override
    public void get(Call call, String bucket) throws IOException {
        String bucketKey = InertOption.BUCKET_KEY.get(buckets, bucket);
        String blocked = InertOption.BLOCKED_ENCRYPTION.get(buckets, bucket);
        call.respond(
                ROOT,
                xml -> xml.group("Rule", _ -> {
                    xml.group(DEFAULT, _ -> xml.element("SSEAlgorithm", "AES256"))
                            .element(BUCKET_KEY, bucketKey);
                    if (!blocked.isEmpty()) {
                        xml.group(BLOCKED, _ -> xml.element(TYPE, blocked));
                    }
                }));
    }

    @Override
    public void put(Call call, String bucket) throws IOException {
        XmlTree rule = documents.setting(
                call, ROOT, root -> root.only("Rule").one("Rule").only(DEFAULT, BUCKET_KEY, BLOCKED));
        XmlTree byDefault = rule.one(DEFAULT).only("SSEAlgorithm", "KMSMasterKeyID");
        String algorithm = byDefault.oneOf("SSEAlgorithm", "AES256", "aws:kms", "aws:kms:dsse");
        if (!algorithm.equals("AES256") || !Strings.isNullOrEmpty(byDefault.word("KMSMasterKeyID"))) {
            throw Encryption.noKms();
        }
        List<XmlTree> blocked = rule.orEmpty(BLOCKED).only(TYPE).children();
        if (!blocked.stream().allMatch(type -> type.text().strip().equals(NONE))) {
            throw S3Error.NOT_IMPLEMENTED.because(
                    "Blocking a type of encryption is not supported. A bucket policy can deny it.");
        }
        InertOption.BUCKET_KEY.set(buckets, bucket, String.valueOf(rule.flag(BUCKET_KEY)));
        InertOption.BLOCKED_ENCRYPTION.set(buckets, bucket, blocked.isEmpty() ? "" : NONE);
    }

    @Override
    public void delete(Call call, String bucket) {
        Stream.of(InertOption.BUCKET_KEY, InertOption.BLOCKED_ENCRYPTION)
                .forEach(option -> option.set(buckets, bucket, option.byDefault()));
    }
}
