package strew.cloud.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.cloud.CloudSpec;
import strew.cloud.CloudSpec.Azure;
import strew.cloud.CloudSpec.Directory;
import strew.cloud.CloudSpec.Gcs;
import strew.cloud.CloudSpec.S3;
import strew.cloud.Expiry;

/// No spec here is opened, except a directory.
class CloudsTest {
    @TempDir
    Path root;

    @Test
    void tidiesWhatPeopleTypeAndHidesSecrets() {
        assertThat(new S3(" b ", "/x/y/", "https://s3.test/ ", null, " id\n", "hunter2\n"))
                .isEqualTo(new S3("b", "x/y", "https://s3.test", null, "id", "hunter2"))
                .hasToString("s3://b/x/y at https://s3.test");
        Azure azure = new Azure("a", "c", "/", null, null, "https://a.test/c?sv=1&sig=hunter2");
        assertThat(azure).hasToString("azure://a/c");
        assertThat(azure.sasToken()).isEqualTo("sv=1&sig=hunter2");
    }

    @Test
    void namesTheKeyOfABadValue() {
        assertRejected("bucket", () -> new S3("s3://b", "", null, null, null, null));
        assertRejected("prefix", () -> new S3("b", "a/../b", null, null, null, null));
        assertRejected("endpoint", () -> new S3("b", "", "s3.test:9000", null, null, null));
        assertRejected("endpoint", () -> new S3("b", "", "https://id:hunter2@s3.test", null, null, null));
        assertRejected("access_key", () -> new S3("b", "", null, null, null, "hunter2"));
        assertRejected("access_key is empty", () -> new S3("b", "", null, null, "", ""));
        assertRejected("anonymous", () -> new Gcs("b", "", null, null, root, true));
        assertRejected("account_key", () -> new Azure("a", "c", "", null, "AccountKey=hunter2;", null));
        assertRejected("sas_token", () -> new Azure("a", "c", "", null, null, "hunter2"));
    }

    @Test
    void tellsWhatDirectoriesShare() throws Exception {
        CloudSpec a = new Directory(Files.createDirectory(root.resolve("a")));
        CloudSpec ab = new Directory(Files.createDirectory(root.resolve("ab")));
        CloudSpec link = new Directory(Files.createSymbolicLink(root.resolve("link"), root.resolve("a")));

        assertThat(Clouds.shared(a, ab)).hasValue("the same disk");
        assertThat(Clouds.shared(a, new Directory(root.resolve("unmounted")))).isEmpty();
        assertThat(Clouds.overlap(a, ab)).isFalse();
        assertThat(Clouds.overlap(a, link)).isTrue();
        assertThat(Clouds.overlap(a, new Directory(root))).isTrue();
    }

    @Test
    void tellsWhatBucketsShare() {
        CloudSpec aws = new S3("b", "x", null, null, "id", "secret");
        assertThat(Clouds.shared(aws, new S3("c", "", "https://s3.eu-west-1.amazonaws.com", null, "id", "secret")))
                .hasValue("the same account");
        assertThat(Clouds.shared(aws, new S3("c", "", null, null, "other", "secret")))
                .hasValue("the same provider");
        assertThat(Clouds.shared(aws, new S3("b", "x", "https://s3.test", null, "id", "secret")))
                .isEmpty();
        assertThat(Clouds.shared(new Azure("a", "c", "", null, null, null), new Azure("a", "d", "", null, null, null)))
                .hasValue("the same account");

        assertThat(Clouds.overlap(aws, new S3("b", "", null, null, "other", "secret")))
                .isTrue();
        assertThat(Clouds.overlap(aws, new S3("b", "xy", null, null, "id", "secret")))
                .isFalse();
        assertThat(Clouds.overlap(aws, new Gcs("b", "x", null, null, null, true)))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s3.wasabisys.com               | s3.eu-central-1.wasabisys.com     | id    | the same account
            s3.us-west-004.backblazeb2.com | s3.eu-central-003.backblazeb2.com | other | the same provider
            one.r2.cloudflarestorage.com   | one.eu.r2.cloudflarestorage.com   | other | the same account
            one.r2.cloudflarestorage.com   | two.r2.cloudflarestorage.com      | other | the same provider
            s3.wasabisys.com               | s3.notwasabisys.com               | id    |
            """)
    void foldsAProvidersHostsButNotTheirBuckets(String host, String otherHost, String otherKey, String shared) {
        CloudSpec first = new S3("b", "", "https://" + host, null, "id", "secret");
        CloudSpec second = new S3("b", "", "https://" + otherHost, null, otherKey, "secret");
        assertThat(Clouds.shared(first, second).orElse(null)).isEqualTo(shared);
        assertThat(Clouds.overlap(first, second)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"eu-west-1, amazonaws.com", "cn-north-1, amazonaws.com.cn", "eusc-de-east-1, amazonaws.eu"})
    void findsTheHostOfEachOfAmazonsPartitions(String region, String domain) {
        assertThat(new S3("b", "", null, region, "id", "secret").url())
                .isEqualTo("https://s3." + region + "." + domain);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            se=2030-01-31T03%3A04%3A05Z       | 2030-01-31T03:04:05Z
            se=2030-01-31T03:04+01:00         | 2030-01-31T02:04:00Z
            se=2030-01-31T03:04:05.1234567Z   | 2030-01-31T03:04:05.1234567Z
            se=2030-01-31&ske=2030-01-07      | 2030-01-07T00:00:00Z
            si=policy&ses=2030-01-31          |
            se=%soon                          |
            """)
    void readsWhenASasTokenEnds(String parts, Instant end) {
        assertThat(Expiry.of(new Azure("a", "c", "", null, null, parts + "&sig=1"))
                        .map(Expiry::time)
                        .orElse(null))
                .isEqualTo(end);
    }

    @Test
    void aDirectoryWorksWithNoSdkOnTheClassPath() throws Exception {
        URL[] withoutSdks = Stream.of(
                        Clouds.class,
                        com.google.common.base.Strings.class,
                        org.slf4j.Logger.class,
                        com.google.common.util.concurrent.internal.InternalFutureFailureAccess.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(withoutSdks, ClassLoader.getPlatformClassLoader())) {
            Object spec = loader.loadClass(Directory.class.getName())
                    .getConstructor(Path.class)
                    .newInstance(root);
            Object findings = loader.loadClass(CloudCheck.class.getName())
                    .getMethod("run", loader.loadClass(CloudSpec.class.getName()))
                    .invoke(null, spec);
            assertThat(findings.toString()).contains("wrote a blob").doesNotContain("PROBLEM");
        }
    }

    private static void assertRejected(String words, ThrowingCallable spec) {
        assertThatIllegalArgumentException()
                .isThrownBy(spec)
                .withMessageContaining(words)
                .withMessageNotContaining("hunter2");
    }
}
