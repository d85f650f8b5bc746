package strew.cloud.setup;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.Finding.Level.OK;
import static strew.cloud.setup.ScriptedServer.answer;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudSpec;
import strew.cloud.Finding;
import strew.cloud.ForwardingCloud;
import strew.cloud.directory.DirectoryCloud;
import strew.cloud.net.Network;
import strew.cloud.net.Proxies;
import strew.cloud.remote.RemoteCloud;
import strew.cloud.s3.S3Provider;
import strew.cloud.setup.ScriptedServer.Answer;
import strew.testbed.Backend;

/// The findings that no emulator can bring about.
class CloudCheckTest {
    @TempDir
    Path root;

    @Test
    void passesADirectoryAndNamesAMissingOne() {
        assertThat(CloudCheck.run(new CloudSpec.Directory(root))).hasSize(7).allMatch(finding -> finding.level() == OK);
        assertThat(complaints(CloudCheck.run(new CloudSpec.Directory(root.resolve("usb")))))
                .singleElement()
                .asString()
                .contains("PROBLEM", "is its disk mounted?");
    }

    @Test
    void catchesWrongRangesLateListingsAndIgnoredDeletes() {
        assertThat(check(new ForwardingCloud(new DirectoryCloud(root)) {
                    @Override
                    public byte[] get(String name, long offset, int length) throws CloudException {
                        return super.get(name, 0, length);
                    }

                    @Override
                    public BlobPage list(String prefix, String token) {
                        return new BlobPage(List.of(), null);
                    }

                    @Override
                    public void delete(String name) {}
                }))
                .containsExactly(
                        "PROBLEM a range of the blob came back with the wrong bytes",
                        "PROBLEM a new blob is missing from the listing, so a recovery could miss writes",
                        "PROBLEM a deleted blob can be read");
    }

    @Test
    void catchesADriftingClock() {
        assertThat(check(new ForwardingCloud(new DirectoryCloud(root)) {
                    @Override
                    public BlobPage list(String prefix, String token) throws CloudException {
                        List<BlobInfo> blobs = super.list(prefix, token).blobs();
                        if (blobs.isEmpty()) {
                            return new BlobPage(blobs, null);
                        }
                        BlobInfo blob = blobs.getFirst();
                        var late = blob.modified().minus(Duration.ofMinutes(10));
                        return new BlobPage(
                                List.of(new BlobInfo(blob.name(), blob.length(), late, blob.checksum())), null);
                    }
                }))
                .singleElement()
                .asString()
                .contains("WARNING", "10 min behind");
    }

    @Test
    void onlyWarnsOfAMountThatSetsTimesLate() {
        assertThat(check(new ForwardingCloud(new DirectoryCloud(root)) {
                    @Override
                    public String put(String name, BlobContent content) throws CloudException {
                        super.put(name, content);
                        return "an earlier time";
                    }
                }))
                .singleElement()
                .asString()
                .contains("WARNING", "time changed");
    }

    @Test
    void namesAnUnusableCredentialsFileWithoutQuotingIt() throws IOException {
        Path file = root.resolve("key.json");
        try (ScriptedServer server = new ScriptedServer()) {
            CloudSpec spec = new CloudSpec.Gcs("shares", "", server.endpoint(), null, file, false);
            assertThat(complaints(CloudCheck.run(spec)))
                    .singleElement()
                    .asString()
                    .contains("is missing");
            Files.writeString(file, "{\"private_key\": hunter2");
            assertThat(complaints(CloudCheck.run(spec)))
                    .containsExactly("PROBLEM credentials_file " + file + " is not a service account's JSON key");
        }
    }

    @Test
    void readsTheSettingsOfAGoogleBucket() throws IOException {
        assertThat(inspect(Backend.FAKE_GCS, answer(200, """
                        {"storageClass": "NEARLINE", "versioning": {"enabled": true},
                         "softDeletePolicy": {"retentionDurationSeconds": "604800"},
                         "retentionPolicy": {"retentionPeriod": "60"},
                         "lifecycle": {"rule": [
                           {"action": {"type": "Delete"}, "condition": {"age": 9, "matchesPrefix": ["logs/"]}},
                           {"action": {"type": "Delete"}, "condition": {"numNewerVersions": 2}},
                           {"action": {"type": "Delete"}, "condition": {"age": 365}},
                           {"action": {"type": "SetStorageClass", "storageClass": "COLDLINE"},
                            "condition": {"age": 30, "matchesPrefix": ["strew/packs/"]}}]}}
                        """)))
                .satisfiesExactly(
                        text -> assertThat(text).contains("PROBLEM", "\"3\" deletes blobs"),
                        text -> assertThat(text).contains("\"4\" moves blobs to COLDLINE"),
                        text -> assertThat(text).contains("versioning is on"),
                        text -> assertThat(text).contains("soft delete", "7 days"),
                        text -> assertThat(text).contains("retention policy"),
                        text -> assertThat(text).contains("new blobs go to NEARLINE"));
    }

    @Test
    void failsOnAnArchiveRuleAndSaysWhereItCouldNotLook() throws IOException {
        Answer rules = answer(200, """
                <LifecycleConfiguration>
                  <Rule><ID>off</ID><Status>Disabled</Status><Expiration><Days>1</Days></Expiration></Rule>
                  <Rule><ID>tagged</ID><Status>Enabled</Status><Expiration><Days>1</Days></Expiration>
                    <Filter><Tag><Key>a</Key><Value>b</Value></Tag></Filter></Rule>
                  <Rule><ID>cold</ID><Status>Enabled</Status><Filter/>
                    <Transition><Days>30</Days><StorageClass>DEEP_ARCHIVE</StorageClass></Transition></Rule>
                </LifecycleConfiguration>""");
        Answer denied = answer(403, "<Error><Code>AccessDenied</Code></Error>");
        assertThat(inspect(Backend.MINIO, rules, denied, answer(501, "")))
                .satisfiesExactly(
                        text -> assertThat(text).contains("PROBLEM", "\"cold\"", "cannot read them"),
                        text -> assertThat(text).startsWith("UNKNOWN not allowed to look at versioning"),
                        text -> assertThat(text).startsWith("UNKNOWN could not look at object lock"));
    }

    @Test
    void aLockedCloudMustNotArchiveOldVersions() throws IOException {
        Answer rules = answer(200, """
                <LifecycleConfiguration><Rule><ID>old</ID><Status>Enabled</Status><Filter/>
                  <NoncurrentVersionTransition><NoncurrentDays>1</NoncurrentDays><StorageClass>GLACIER</StorageClass>
                  </NoncurrentVersionTransition></Rule></LifecycleConfiguration>""");
        Answer enabled = answer(200, "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>");
        try (ScriptedServer server = new ScriptedServer();
                Cloud cloud = Clouds.adapter(Specs.of(Backend.MINIO, server.endpoint(), "shares", ""), 1)) {
            server.play(rules, enabled, answer(200, "<ObjectLockConfiguration/>"));
            assertThat(complaints(((RemoteCloud) cloud).inspect("probe", true)))
                    .singleElement()
                    .asString()
                    .contains("PROBLEM", "\"old\" archives old versions");
        }
    }

    @Test
    void suspendedVersioningStillLeavesDeleteMarkers() throws IOException {
        Answer suspended = answer(200, "<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>");
        assertThat(inspect(
                        Backend.MINIO,
                        answer(200, "<LifecycleConfiguration/>"),
                        suspended,
                        answer(200, "<ObjectLockConfiguration/>")))
                .singleElement()
                .asString()
                .contains("WARNING", "delete marker");
    }

    @Test
    void knowsThatBackblazeKeepsVersionsAndRemovesMarkers() throws IOException {
        Answer denied = answer(403, "<Error><Code>AccessDenied</Code></Error>");
        Answer enabled = answer(200, "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>");
        try (ScriptedServer server = new ScriptedServer()) {
            var spec = (CloudSpec.S3) Specs.of(Backend.MINIO, server.endpoint(), "shares", "");
            var provider = new S3Provider(spec, Network.of(spec, new Proxies(Map.of())), true);
            try (var cloud = new RemoteCloud(provider, "b2", "", 1)) {
                server.play(denied);
                assertThat(complaints(cloud.inspect("probe", false))).anyMatch(text -> text.contains("by default"));
                server.play(denied, enabled, denied);
                assertThat(complaints(cloud.inspect("probe", false))).noneMatch(text -> text.contains("marker"));
            }
        }
    }

    @Test
    void anS3ListingShowsWhatIsArchived() throws IOException {
        String blobs = Stream.of("DEEP_ARCHIVE", "GLACIER", "GLACIER_IR", "STANDARD")
                .map(("<Contents><Key>k</Key><Size>1</Size><LastModified>2030-01-01T00:00:00Z</LastModified>"
                        + "<StorageClass>%s</StorageClass></Contents>")::formatted)
                .collect(joining());
        try (ScriptedServer server = new ScriptedServer();
                Cloud cloud = Clouds.adapter(Specs.of(Backend.MINIO, server.endpoint(), "shares", ""), 9)) {
            server.play(
                    answer(200, "<ListBucketResult><IsTruncated>false</IsTruncated>" + blobs + "</ListBucketResult>"));
            assertThat(cloud.list("", null).blobs()).map(BlobInfo::archived).containsExactly(true, true, false, false);
        }
    }

    @Test
    void namesAnUnusableCaFile() throws IOException {
        Path file = root.resolve("ca.pem");
        try (ScriptedServer server = new ScriptedServer()) {
            CloudSpec spec = Specs.of(Backend.MINIO, server.endpoint(), "shares", "", file);
            ServerContract.assertProblem(spec, "ca_file " + file + " is missing");
            Files.writeString(file, "");
            ServerContract.assertProblem(spec, "holds no certificate");
            Files.writeString(file, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----");
            ServerContract.assertProblem(spec, "damaged certificate");
        }
    }

    @Test
    void namesTheRegionThatABucketIsIn() throws IOException {
        try (ScriptedServer server = new ScriptedServer()) {
            server.play(
                    answer(301, "<Error><Code>PermanentRedirect</Code></Error>", "x-amz-bucket-region: eu-north-1"));
            ServerContract.assertProblem(Specs.of(Backend.MINIO, server.endpoint(), "shares", ""), "in eu-north-1");
        }
    }

    private List<String> check(Cloud faulty) {
        try (faulty) {
            return complaints(new CloudCheck(new CloudSpec.Directory(root), false, faulty).findings());
        }
    }

    private static List<String> inspect(Backend dialect, Answer... answers) throws IOException {
        try (ScriptedServer server = new ScriptedServer();
                Cloud cloud = Clouds.adapter(Specs.of(dialect, server.endpoint(), "shares", "strew"), 1)) {
            server.play(answers);
            return complaints(((RemoteCloud) cloud).inspect("probe", false));
        }
    }

    static List<String> complaints(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.level() != OK)
                .map(finding -> finding.level() + " " + finding.text())
                .toList();
    }
}
