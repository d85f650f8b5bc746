package strew.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;

class CloudSettingsTest {
    private static final Path FILE = Path.of("/etc/strew/strew.toml");
    private static final String S3 = "type = 's3', bucket = 'b', access_key = 'id', secret_key = 'hush'";

    @Test
    void everyKeyOfEveryTypeIsRead() {
        List<CloudSettings> clouds = read(
                S3 + ", prefix = 'p', endpoint = 'http://127.0.0.1:1', region = 'auto', max_requests = 4,"
                        + " bandwidth = '1.5 MB/s', cost = 0.5, min_billed_days = 90, journal = false, lock = '30d'",
                "type = 'gcs', bucket = 'b', prefix = 'p', project = 'j', credentials_file = 'k.json'",
                "type = 'gcs', bucket = 'b', endpoint = 'http://127.0.0.1:2', anonymous = true, bandwidth = 'off', lock = '24h'",
                "type = 'azure', account = 'x', container = 'c', prefix = 'p', sas_token = '?sig=1'",
                "type = 'azure', account = 'x', container = 'c', endpoint = 'http://127.0.0.1:3', account_key = 'AAAA'",
                "type = 'directory', path = 'd', lock = 'off'");
        assertThat(clouds)
                .extracting(CloudSettings::spec)
                .containsExactly(
                        new CloudSpec.S3("b", "p", "http://127.0.0.1:1", "auto", "id", "hush"),
                        new CloudSpec.Gcs("b", "p", null, "j", Path.of("/etc/strew/k.json"), false),
                        new CloudSpec.Gcs("b", "", "http://127.0.0.1:2", null, null, true),
                        new CloudSpec.Azure("x", "c", "p", null, null, "sig=1"),
                        new CloudSpec.Azure("x", "c", "", "http://127.0.0.1:3", "AAAA", null),
                        new CloudSpec.Directory(Path.of("/etc/strew/d")));
        assertThat(clouds).extracting(CloudSettings::cost).containsExactly(0.5, 1.0, 1.0, 1.0, 1.0, 0.0);
        assertThat(clouds).extracting(CloudSettings::journal).containsExactly(false, true, true, true, true, true);
        assertThat(clouds)
                .extracting(CloudSettings::lock)
                .containsExactly(Duration.ofDays(30), null, Duration.ofDays(1), null, null, null);
        assertThat(clouds.getFirst().minimumBilled()).isEqualTo(Duration.ofDays(90));
        assertThat(clouds.getFirst().limits())
                .isEqualTo(CloudLimits.DEFAULT.withMaxRequests(4).withBytesPerSecond(1_500_000));
        assertThat(clouds.get(2).limits()).isEqualTo(CloudLimits.DEFAULT);
        assertThat(clouds.toString()).doesNotContain("hush", "sig=", "AAAA");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "endpoint = 'https://me:hush@host'|endpoint must be a URL",
                "region = 'hush/hush'|region must be a plain name",
                "account_key = 'hush'|unknown key \"account_key\"",
                "bandwidth = '100 Mb/s'|not bits",
                "bandwidth = '100 Mbps'|not bits",
                "bandwidth = 10|at least 1 KB",
                "lock = '23h'|from \"1d\" to \"1000d\"",
                "lock = '1001d'|from \"1d\" to \"1000d\"",
                "lock = '0d'|from \"1d\" to \"1000d\"",
                "lock = 30|written like \"30d\"",
                "lock = true|written like \"30d\"",
                "lock = '2d', endpoint = 'https://id.r2.cloudflarestorage.com'|R2 cannot lock blobs; remove it, or use",
                "lock = '2d', endpoint = 'https://storage.googleapis.com'|type = \"gcs\" can",
                "cost = -0.5|not negative",
                "cost = nan|not negative",
                "max_requests = 0|from 1 to 1024",
                "journal = 'no'|true or false",
                "escrow = true|top of the file",
                "prefix = 1.50|text in quotes"
            })
    void aMistakeIsNamedWithoutItsValue(String key, String message) {
        assertThatThrownBy(() -> read(S3 + ", " + key))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("strew.toml", "[[cloud]] \"c0\"", message)
                .hasMessageNotContaining("hush");
    }

    @Test
    void aDirectoryTakesNoLock() {
        assertThatThrownBy(() -> read("type = 'directory', path = 'd', lock = '30d'"))
                .hasMessageContainingAll("a directory cannot lock blobs", "MinIO");
    }

    @Test
    void oneBucketHoldsTwoCloudsOnlySideBySide() {
        assertThatThrownBy(() -> read(S3, S3 + ", prefix = 'a'")).hasMessageContaining("overlaps that of cloud \"c0\"");
        assertThat(read(S3 + ", prefix = 'a'", S3 + ", prefix = 'ab'")).hasSize(2);
    }

    @Test
    void cloudsThatFailTogetherAreGrouped() {
        assertThat(SharedFailureDomains.among(read(
                        S3 + ", prefix = 'a'",
                        "type = 'gcs', bucket = 'b', anonymous = true",
                        S3 + ", prefix = 'b'",
                        S3 + ", prefix = 'c'",
                        S3.replace("'id'", "'other'") + ", prefix = 'd'")))
                .satisfiesExactly(
                        first -> assertThat(first).contains("c0, c2, c3 share the same account"),
                        second -> assertThat(second).contains("c0, c4 share the same provider"));
    }

    @ParameterizedTest
    @CsvSource({"1,1,0,0", "2,1,1,0", "3,2,1,1", "4,3,1,1", "5,3,2,1", "6,4,2,1", "9,6,3,2"})
    void theProposalSaysWhatItSurvives(int n, int k, int reads, int writes) {
        assertThat(Redundancy.proposedK(n)).isEqualTo(k);
        assertThat(new Redundancy(k, n, n).spareForReads()).isEqualTo(reads);
        assertThat(new Redundancy(k, n, n).spareForWrites()).isEqualTo(writes);
    }

    private static List<CloudSettings> read(String... tables) {
        var text = new StringBuilder("cloud = [\n");
        for (int i = 0; i < tables.length; i++) {
            text.append("{ name = 'c%d', %s },\n".formatted(i, tables[i]));
        }
        return Configuration.clouds(new TomlTable(FILE, Map.of(), Toml.parse(FILE, text + "]")));
    }
}
