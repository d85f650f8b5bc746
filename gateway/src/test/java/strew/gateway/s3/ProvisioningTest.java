package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.Payer;
import software.amazon.awssdk.services.s3.model.Tag;
import strew.gateway.http.RawClient.Reply;
import strew.gateway.s3.auth.Credentials;
import strew.store.LifecycleRule;

/// What Terraform and Ansible send to make a bucket, and read back to compare.
class ProvisioningTest extends Gateway {
    private static final String MINIMUM_SIZE = "x-amz-transition-default-minimum-object-size";
    private static final String LIFECYCLE = """
            <LifecycleConfiguration><Rule><Expiration><Days>30</Days></Expiration><Filter><Prefix></Prefix></Filter>\
            <ID>a</ID><Status>Enabled</Status></Rule></LifecycleConfiguration>""";
    private static final String TAGGED = """
            <CreateBucketConfiguration xmlns="http://s3.amazonaws.com/doc/2006-03-01/">\
            <Tags><Tag><Key>%s</Key><Value>%s</Value></Tag></Tags></CreateBucketConfiguration>""";
    private static final String ENCRYPTION = """
            <ServerSideEncryptionConfiguration><Rule><ApplyServerSideEncryptionByDefault><KMSMasterKeyID/>\
            <SSEAlgorithm>AES256</SSEAlgorithm></ApplyServerSideEncryptionByDefault>\
            <BlockedEncryptionTypes><EncryptionType>%s</EncryptionType></BlockedEncryptionTypes>\
            <BucketKeyEnabled>true</BucketKeyEnabled></Rule></ServerSideEncryptionConfiguration>""";

    @Test
    void aBucketIsMadeWithItsTagsOrNotAtAll() throws IOException {
        assertError(400, "InvalidTag", send("PUT", "-new", TAGGED.formatted("", "b")));
        assertError(404, "NoSuchBucket", send("GET", "-new?tagging", ""));

        assertThat(send("PUT", "-new", TAGGED.formatted("team", "a b+c")).status())
                .isEqualTo(200);
        assertThat(send("PUT", "-new", TAGGED.formatted("team", "a b+c")).status())
                .isEqualTo(200);
        assertThat(send("PUT", "-new", "").status()).isEqualTo(200);
        assertError(409, "BucketAlreadyOwnedByYou", send("PUT", "-new", TAGGED.formatted("team", "other")));
        assertThat(s3.getBucketTagging(r -> r.bucket(bucket + "-new")).tagSet())
                .containsExactly(Tag.builder().key("team").value("a b+c").build());
    }

    @Test
    void aLifecycleKeepsItsMinimumSizeUntilItIsPutAgain() throws IOException {
        for (String size : List.of("all_storage_classes_128K", "varies_by_storage_class")) {
            assertThat(send("PUT", "?lifecycle", LIFECYCLE, MINIMUM_SIZE, size).headers())
                    .containsEntry(MINIMUM_SIZE, size);
            assertThat(send("GET", "?lifecycle", "").headers()).containsEntry(MINIMUM_SIZE, size);
        }
        assertError(400, "InvalidArgument", send("PUT", "?lifecycle", LIFECYCLE, MINIMUM_SIZE, "other"));
        assertError(400, "MalformedXML", send("PUT", "?lifecycle", "<LifecycleConfiguration/>"));
        assertThat(send("GET", "?lifecycle", "").headers()).containsEntry(MINIMUM_SIZE, "varies_by_storage_class");
        send("PUT", "?lifecycle", LIFECYCLE);
        assertThat(send("GET", "?lifecycle", "").headers()).containsEntry(MINIMUM_SIZE, "all_storage_classes_128K");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<Filter></Filter><Status>Enabled</Status>",
                "<Filter><Prefix></Prefix></Filter><Status>Enabled</Status><Expiration></Expiration>",
                "<Prefix></Prefix><Status>Enabled</Status><Expiration><Days>3</Days><ExpiredObjectDeleteMarker>false</ExpiredObjectDeleteMarker></Expiration>",
                "<Filter><And><Prefix>x</Prefix></And></Filter><Status>Enabled</Status>",
                "<Filter><And><Prefix></Prefix><Tag><Key>z</Key><Value>1</Value></Tag><Tag><Key>a</Key><Value>2</Value></Tag>"
                        + "<ObjectSizeGreaterThan>0</ObjectSizeGreaterThan></And></Filter><Status>Enabled</Status>"
            })
    void aRuleReadsBackWithTheElementsThatItWasPutWith(String middle) throws IOException {
        String rule = "<Rule><ID>a</ID>" + middle
                + "<NoncurrentVersionExpiration><NoncurrentDays>3</NoncurrentDays></NoncurrentVersionExpiration></Rule>";
        send("PUT", "?lifecycle", "<LifecycleConfiguration>" + rule + "</LifecycleConfiguration>");
        assertThat(send("GET", "?lifecycle", "").body()).contains(rule);
    }

    @Test
    void aSpellingLeftFromOtherRulesHidesNothing() throws IOException {
        send("PUT", "?lifecycle", LIFECYCLE.replace("<Prefix></Prefix>", ""));
        var filter = new LifecycleRule.Filter("p", new TreeMap<>(Map.of("k", "v")), null, null, false);
        store.buckets().setLifecycle(bucket, List.of(new LifecycleRule("a", true, filter, 7, null, false, 0, 0, 0)));
        assertThat(send("GET", "?lifecycle", "").body())
                .contains("<And><Prefix>p</Prefix><Tag><Key>k</Key><Value>v</Value></Tag></And>", "<Days>7<");
    }

    @ParameterizedTest
    @CsvSource({"%2Fp+q,p q", "/p+q%2Bq,p q+q", "/p+q,p+q", "%2Fp+q%20q,p+q q"})
    void aPlusInACopysSourceIsASpaceIfItIsEncodedAsAField(String source, String key) throws IOException {
        put(key, "x");
        assertThat(send("PUT", "/copy", "", "x-amz-copy-source", bucket + source)
                        .status())
                .isEqualTo(200);
        assertThat(get("copy")).isEqualTo("x");
    }

    @Test
    void featuresThatStrewLacksReadAsOff() throws IOException {
        assertThat(s3.getBucketRequestPayment(r -> r.bucket(bucket)).payer()).isEqualTo(Payer.BUCKET_OWNER);
        assertThat(s3.getBucketAccelerateConfiguration(r -> r.bucket(bucket)).status())
                .isNull();
        assertThat(s3.getBucketLogging(r -> r.bucket(bucket)).loggingEnabled()).isNull();
        assertThat(s3.getBucketNotificationConfiguration(r -> r.bucket(bucket)).queueConfigurations())
                .isEmpty();
        for (String list : List.of("?analytics", "?intelligent-tiering", "?inventory", "?metrics")) {
            assertThat(send("GET", list, "").body())
                    .contains("<IsTruncated>false</IsTruncated>")
                    .doesNotContain("ListBucketResult");
            assertError(404, "NoSuchConfiguration", send("GET", list + "&id=a", ""));
            assertError(501, "NotImplemented", send("DELETE", list + "&id=a", ""));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "requestPayment,RequestPaymentConfiguration,<Payer>BucketOwner</Payer>,<Payer>Requester</Payer>",
        "accelerate,AccelerateConfiguration,<Status>Suspended</Status>,<Status>Enabled</Status>",
        "logging,BucketLoggingStatus,'',<LoggingEnabled/>",
        "notification,NotificationConfiguration,'',<EventBridgeConfiguration/>"
    })
    void theOwnerMayTurnThemOffAndNotOn(String setting, String root, String off, String on) throws IOException {
        String rest = "?" + setting;
        String document = "<" + root + ">%s</" + root + ">";
        assertThat(send("PUT", rest, document.formatted(off)).status()).isEqualTo(200);
        assertError(501, "NotImplemented", send("PUT", rest, document.formatted(on)));
        assertError(501, "NotImplemented", send("DELETE", rest, ""));
        assertThat(send("GET", rest, "").body()).endsWith("/\">" + off + "</" + root + ">");

        Credentials stranger = user("stranger-" + bucket);
        assertError(403, "AccessDenied", send(stranger, "GET", rest, ""));
        assertError(403, "AccessDenied", send(stranger, "PUT", rest, document.formatted(off)));
        assertError(404, "NoSuchBucket", send("GET", "-absent" + rest, ""));
    }

    @Test
    void encryptionReadsBackAsItWasPutAndBlocksNothing() throws IOException {
        assertError(501, "NotImplemented", send("PUT", "?encryption", ENCRYPTION.formatted("SSE-C")));
        Reply put = send("PUT", "?encryption", ENCRYPTION.formatted("NONE"));
        assertThat(put.status()).isEqualTo(200);
        assertThat(send("GET", "?encryption", "").body()).contains("<BucketKeyEnabled>true<", "<EncryptionType>NONE<");
        send("DELETE", "?encryption", "");
        assertThat(send("GET", "?encryption", "").body())
                .contains("<BucketKeyEnabled>false<")
                .doesNotContain("NONE");
    }
}
