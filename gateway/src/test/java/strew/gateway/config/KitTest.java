package strew.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.cloud.BlobInfo;
import strew.cloud.Cloud;
import strew.cloud.CloudSpec;
import strew.gateway.tls.Openssl;

/// No request is made: opening a cloud makes none.
class KitTest {
    private static final byte[] KEYS = {1, 2, 3, 4, 5, 6, 7, 8};
    private static final Map<String, String> ENVIRONMENT =
            Map.of("READER", "a'b${c}", "AWS_ACCESS_KEY_ID", "OWN-borrowed");
    private static final String CONFIG = """
            [[cloud]]
            name = "disk"
            type = "directory"
            path = "OWN-shares"
            kit_path = "view"

            [[cloud]]
            name = "s3"
            type = "s3"
            bucket = "b"
            endpoint = "http://127.0.0.1:9"
            access_key = "OWN-id"
            secret_key = "OWN-secret"
            lock = "30d"
            kit_access_key = "reader"
            kit_secret_key = "${READER}"

            [[cloud]]
            name = "gcs"
            type = "gcs"
            bucket = "g"
            endpoint = "http://127.0.0.1:9"
            credentials_file = "OWN.json"
            kit_credentials_file = "reader.json"

            [[cloud]]
            name = "azure"
            type = "azure"
            account = "a"
            container = "c"
            endpoint = "http://127.0.0.1:9/a"
            sas_token = "sp=rwdl&sig=OWN"
            kit_sas_token = "sp=rl&sig=reader"

            [[cloud]]
            name = "spare"
            type = "directory"
            path = "OWN-spare"

            [[pool]]
            name = "p"
            clouds = ["disk", "s3", "gcs", "azure", "spare"]
            k = 4
            """;

    @TempDir
    private static Path folder;

    @BeforeAll
    static void saveGoogleKeys() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(1024);
        String key = Base64.getEncoder()
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
        for (String account : new String[] {"OWN", "reader"}) {
            Files.writeString(folder.resolve(account + ".json"), """
                    {"type": "service_account", "client_id": "1", "client_email": "%s", "private_key_id": "1",
                     "token_uri": "http://127.0.0.1:9/token",
                     "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n"}
                    """.formatted(account, key));
        }
    }

    @Test
    void aKitHasEachPlaceAndNoneOfTheGatewaysCredentials() throws IOException {
        KitClouds clouds = clouds(CONFIG);
        assertThat(clouds.warnings()).singleElement().asString().contains("spare", "kit_path");
        String text = Kit.text(clouds, "a \"user\"\n${X}", 7, KEYS);
        assertThat(text.replaceAll("BEGIN PRIVATE.*END PRIVATE", ""))
                .doesNotContain("OWN", "kit_", "30d")
                .contains("serial = 7");
        Kit kit = read("\uFEFF" + text.replace("\n", "\r\n"));
        assertThat(kit.keys()).isEqualTo(KEYS);
        try (Closer opened = Closer.create()) {
            Map<String, CloudSpec> specs = Maps.transformValues(kit.open(opened), Kit.OpenCloud::spec);
            assertThat(specs)
                    .containsOnlyKeys("disk", "s3", "gcs", "azure")
                    .containsEntry("disk", new CloudSpec.Directory(folder.resolve("view")))
                    .containsEntry("s3", new CloudSpec.S3("b", "", "http://127.0.0.1:9", null, "reader", "a'b${c}"))
                    .containsEntry(
                            "azure",
                            new CloudSpec.Azure("a", "c", "", "http://127.0.0.1:9/a", null, "sp=rl&sig=reader"));
            assertThat(((CloudSpec.Gcs) specs.get("gcs")).credentialsFile()).doesNotExist();
        }
    }

    @Test
    void aKitOfARescuedStoreReadsThatLineageAndTheSharedPacks() throws IOException {
        String lineage = "0123456789abcdef";
        Path heads = Files.createDirectories(folder.resolve("view/lineages/" + lineage + "/published/heads"));
        Files.writeString(heads.resolve("x"), "head");
        Files.writeString(Files.createDirectories(folder.resolve("view/packs")).resolve("y"), "pack");
        Kit kit = read(Kit.text(clouds("lineage = '%s'\n%s".formatted(lineage, CONFIG)), "user", 1, KEYS));
        try (Closer opened = Closer.create()) {
            Cloud disk = kit.open(opened).get("disk").cloud();
            assertThat(disk.list("published/heads/", null).blobs())
                    .map(BlobInfo::name)
                    .containsExactly("published/heads/x");
            assertThat(disk.getWhole("packs/y", 4)).asString().isEqualTo("pack");
        }
    }

    @Test
    void aKitCarriesTheCertificatesOfACaFileAndNotItsKey() throws Exception {
        new Openssl(folder).selfSigned(Openssl.EC_KEY);
        String certificate = Files.readString(folder.resolve("cert"));
        Files.writeString(folder.resolve("OWN.pem"), Files.readString(folder.resolve("key")) + certificate);
        KitClouds clouds = clouds(CONFIG.replace("endpoint =", "ca_file = 'OWN.pem'\nendpoint ="));
        assertThat(clouds.tables().findValuesAsString("ca_text"))
                .containsExactly(certificate, certificate, certificate);

        String text = Kit.text(clouds, "user", 1, KEYS);
        assertThat(text).doesNotContain("OWN.pem");
        try (Closer opened = Closer.create()) {
            assertThat(((CloudSpec.Remote) read(text).open(opened).get("s3").spec()).caFile())
                    .doesNotExist();
            assertThatThrownBy(() -> read(text.replace("BEGIN CERT", "BEGUN")).open(opened))
                    .hasMessageEndingWith("in [[cloud]] \"s3\", ca_text holds no certificate in PEM form.");
        }
    }

    @Test
    void saysWhenAKitsTokenEnds() throws IOException {
        assertThat(clouds(CONFIG.replace("sp=rl", "sp=rl&se=2020-01-31")).warnings())
                .anyMatch(warning -> warning.contains("cloud azure expired at 2020-01-31T00:00:00Z"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "reader"          | "OWN-id"        | are the gateway's own
            "reader"          | "OWN-borrowed"  | are the gateway's own
            ${READER}         | OWN-secret      | are the gateway's own
            reader.json       | OWN.json        | are the gateway's own
            sig=reader        | sig=OWN         | are the gateway's own
            sp=rl             | sp=rdl          | more than reading and listing
            &sig=reader       | &               | kit_sas_token has no sig=
            kit_secret_key =  | # =             | "kit_secret_key" in [[cloud]] "s3" is missing
            kit_path =        | # =             | would have 3; give kit credentials to more of disk (kit_path), spare
            """)
    void refusesCredentialsThatAreNotFitForAKit(String was, String now, String complaint) {
        assertThatThrownBy(() -> clouds(CONFIG.replace(was, now)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(complaint)
                .hasMessageNotContaining("OWN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            version = 1          | version = 2          | upgrade it
            version = 1          | #                    | not a whole restore kit
            AQID                 | AQIE                 | has been changed
            AQID                 | !                    | has been changed
            sas_token.*          | #                    | has no credentials
            BEGIN PRIVATE        | BEGUN                | not a service account's
            secret_key.*         | secret_key = "\\${READER}" | READER
            """)
    void refusesAKitThatIsSpoilt(String was, String now, String complaint) throws IOException {
        String text = Kit.text(clouds(CONFIG), "user", 1, KEYS).replaceAll(was, now);
        try (Closer opened = Closer.create()) {
            assertThatThrownBy(() -> read(text).open(opened))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining(complaint);
        }
    }

    private static KitClouds clouds(String config) throws IOException {
        return new KitClouds(new Configuration(folder.resolve("strew.toml"), config, ENVIRONMENT), ENVIRONMENT);
    }

    private static Kit read(String text) throws IOException {
        return Kit.read(Files.writeString(folder.resolve("kit.toml"), text), ENVIRONMENT);
    }
}
