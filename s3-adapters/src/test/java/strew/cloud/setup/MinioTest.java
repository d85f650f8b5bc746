package strew.cloud.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.setup.CloudCheckTest.complaints;
import static strew.testbed.Backend.ACCESS_KEY;
import static strew.testbed.Backend.REGION;
import static strew.testbed.Backend.SECRET_KEY;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.LifecycleRule;
import strew.cloud.CloudSpec;
import strew.testbed.Backend;

class MinioTest extends S3LockContract {
    MinioTest() {
        super(Backend.MINIO);
    }

    @Test
    void theCheckSaysWhichSettingIsWrong() {
        String endpoint = server.endpoint();
        assertProblem(new CloudSpec.S3(BUCKET, "", endpoint, REGION, "stranger", SECRET_KEY), "know this access_key");
        assertProblem(new CloudSpec.S3(BUCKET, "", endpoint, REGION, ACCESS_KEY, "wrong"), "secret_key is wrong");
        assertProblem(new CloudSpec.S3(BUCKET, "", endpoint, "eu-west-1", ACCESS_KEY, SECRET_KEY), "another region");
        assertProblem(Specs.of(Backend.MINIO, endpoint.replace("http:", "https:"), BUCKET, ""), "no secure connection");
    }

    @Test
    void theCheckWarnsOfVersionsLocksAndRulesThatReachOurPrefix() {
        try (S3Client admin = admin()) {
            admin.createBucket(bucket -> bucket.bucket("ruled").objectLockEnabledForBucket(true));
            LifecycleRule expiry =
                    rule("short", "logs/").expiration(after -> after.days(30)).build();
            LifecycleRule tidy = rule("tidy", "strew/")
                    .noncurrentVersionExpiration(after -> after.noncurrentDays(1))
                    .build();
            LifecycleRule markers = rule("markers", "strew/tidy/")
                    .expiration(after -> after.expiredObjectDeleteMarker(true))
                    .build();
            admin.putBucketLifecycleConfiguration(
                    put -> put.bucket("ruled").lifecycleConfiguration(rules -> rules.rules(expiry, tidy, markers)));
        }
        assertThat(warnings("logs/strew"))
                .satisfiesExactly(
                        text -> assertThat(text).contains("\"short\" deletes blobs"),
                        text -> assertThat(text).contains("versioning is on"),
                        text -> assertThat(text).contains("delete marker"));
        assertThat(warnings("strew")).singleElement().asString().contains("ExpiredObjectDeleteMarker");
        assertThat(warnings("strew/tidy")).isEmpty();
        assertThat(complaints(CloudCheck.runWithLocks(ruled("strew"))))
                .singleElement()
                .asString()
                .contains("\"tidy\" deletes what a thief has hidden");

        try (S3Client admin = admin()) {
            admin.putObjectLockConfiguration(put -> put.bucket("ruled")
                    .objectLockConfiguration(lock -> lock.objectLockEnabled("Enabled")
                            .rule(rule -> rule.defaultRetention(
                                    days -> days.mode("COMPLIANCE").days(1)))));
        }
        assertThat(warnings("strew/tidy")).singleElement().asString().contains("a default retention is on");
        assertThat(complaints(CloudCheck.runWithLocks(ruled("other"))))
                .satisfiesExactly(
                        text -> assertThat(text).contains("a default retention is on", "remove it"),
                        text -> assertThat(text).contains("could not try to delete a version"));
    }

    private S3Client admin() {
        return S3Client.builder()
                .endpointOverride(URI.create(server.endpoint()))
                .region(Region.of(REGION))
                .defaultsMode(DefaultsMode.STANDARD)
                .credentialsProvider(() -> AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY))
                .addPlugin(LegacyMd5Plugin.create())
                .build();
    }

    private static LifecycleRule.Builder rule(String id, String prefix) {
        return LifecycleRule.builder().id(id).status("Enabled").filter(filter -> filter.prefix(prefix));
    }

    private List<String> warnings(String prefix) {
        return complaints(CloudCheck.run(ruled(prefix)));
    }

    private CloudSpec ruled(String prefix) {
        return Specs.of(Backend.MINIO, server.endpoint(), "ruled", prefix);
    }
}
