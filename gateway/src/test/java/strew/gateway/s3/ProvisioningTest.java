package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.s3.model.Payer;
import software.amazon.awssdk.services.s3.model.Tag;
import strew.gateway.http.RawClient.Reply;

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

        assertThat(send("PUT", "-new", TAGGED.formatted("team", "a b+c")).status()).isEqualTo(200);
        assertThat(send("PUT", "-new", TAGGED.formatted("team", "a b+c")).status()).isEqualTo(200);
        assertThat(send("PUT", "-new", "").status()).isEqualTo(200);
        assertError(409, "BucketAlreadyOwnedByYou", send("PUT", "-new", TAGGED.formatted("team", "other")));
        assertThat(s3.getBucketTagging(r -> r.bucket(bucket + "-new")).tagSet())
                .containsExactly(Tag.builder().key("team").value("a b+c").build());
    }

    @Test
    void aLifecycleKeepsItsMinimumSizeUntilItIsPutAgain() throws IOException {
        for (String size : List.of("all_storage_classes_128K", "varies_by_storage_class")) {
            assertThat(send("PUT", "?lifecycle", LIFECYCLE, MINIMUM_SIZE, size).headers()).containsEntry(MINIMUM_SIZE, size);
            assertThat(send("GET", "?lifecycle", "").headers()).containsEntry(MINIMUM_SIZE, size);
        }
        assertError(400, "InvalidArgument", send("PUT", "?lifecycle", LIFECYCLE, MINIMUM_SIZE, "other"));
        assertError(400, "MalformedXML", send("PUT", "?lifecycle", "<LifecycleConfiguration/>"));
        assertThat(send("GET", "?lifecycle", "").headers()).containsEntry(MINIMUM_SIZE, "varies_by_storage_class");
        send("PUT", "?lifecycle", LIFECYCLE);
        assertThat(send("GET", "?lifecycle", "").headers()).containsEntry(MINIMUM_SIZE, "all_storage_classes_128K");
    }

    @Test
    void featuresThatStrewLacksReadAsOff() throws IOException {
        assertThat(s3.getBucketRequestPayment(r -> r.bucket(bucket)).payer()).isEqualTo(Payer.BUCKET_OWNER);
        assertThat(s3.getBucketAccelerateConfiguration(r -> r.bucket(bucket)).status()).isNull();
        assertThat(s3.getBucketLogging(r -> r.bucket(bucket)).loggingEnabled()).isNull();
        assertThat(s3.getBucketNotificationConfiguration(r -> r.bucket(bucket)).queueConfigurations()).isEmpty();
        for (String list : List.of("?analytics", "?intelligent-tiering", "?inventory", "?metrics")) {
            assertThat(send("GET", list, "").body()).contains("<IsTruncated>false</IsTruncated>").doesNotContain("ListBucketResult");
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
        assertThat(send("GET", "?encryption", "").body()).contains("<BucketKeyEnabled>true<");
        send("DELETE", "?encryption", "");
        assertThat(send("GET", "?encryption", "").body()).contains("<BucketKeyEnabled>false<");
    }
}
