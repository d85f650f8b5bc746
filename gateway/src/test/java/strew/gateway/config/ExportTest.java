package strew.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudSpec;
import strew.gateway.tls.Openssl;

class ExportTest {
    private static final String AWKWARD = "a'b\"c\\d$${e}${F}#\u00e9\uD83D\uDE00";
    private static final String GOOGLE_KEY = "{\n \"private_key\": \"x\\ny${z}\"\r\n}\n";
    private static final Map<String, String> ENVIRONMENT = Map.of("SECRET", AWKWARD, "HOME", "/home/me", "SUB", "sub");
    private static final String CONFIG = """
            escrow = true
            cloud = [
              { name = "near", type = "directory", path = "${SUB}/near", cost = 0.50 },
              { name = "home", type = "directory", path = "~/shares", journal = false },
              { name = "s3", type = "s3", bucket = "b", access_key = "id", secret_key = "${SECRET}", lock = "30d" },
              { name = "gcs", type = "gcs", bucket = "b", credentials_file = "google.json" },
            ]
            pool = [{ name = "p", clouds = ["near", "home", "s3", "gcs"], k = 3 }]
            [schedule]
            [tuning]
            lease = "1s"
            """;

    @TempDir
    private Path folder;

    @BeforeEach
    void saveGoogleKey() throws IOException {
        Files.writeString(folder.resolve("google.json"), GOOGLE_KEY);
    }

    @Test
    void anExportNeedsNothingElseFromItsMachine() throws IOException {
        Configuration before = read("strew.toml", CONFIG);
        Export export = reread(export(CONFIG, "KEY").text());
        Export.Unpacked after = export.unpack(Path.of("/new/credentials"), Path.of("/new"), Map.of());

        for (String name : new String[] {"near", "home", "s3"}) {
            assertThat(after.configuration().spec(name)).isEqualTo(before.spec(name));
        }
        Path googleKey = ((CloudSpec.Gcs) after.configuration().spec("gcs")).credentialsFile();
        assertThat(googleKey).hasParentRaw(Path.of("/new/credentials"));
        assertThat(after.files()).containsExactly(Map.entry(googleKey, GOOGLE_KEY));
        assertThat(after.configuration().hasLock("s3")).isTrue();
        assertThat(after.configuration().escrow()).isTrue();
        assertThat(export.recoveryKey()).isEqualTo("KEY");
        assertThat(export.credential("secret_key")).contains(AWKWARD);
        assertThat(export.fingerprint()).isEqualTo(export(CONFIG, "KEY").fingerprint());
    }

    @Test
    void anExportCarriesTheCertificatesOfACaFileOrIsRefused() throws Exception {
        new Openssl(folder).selfSigned(Openssl.EC_KEY);
        String certificate = Files.readString(folder.resolve("cert"));
        Path file =
                Files.writeString(folder.resolve("both.pem"), certificate + Files.readString(folder.resolve("key")));
        String config = CONFIG.replace("bucket =", "ca_file = 'both.pem', bucket =");
        Export.Unpacked after = reread(export(config, "KEY").text()).unpack(Path.of("/new"), Path.of("/new"), Map.of());
        for (String name : new String[] {"s3", "gcs"}) {
            assertThat(after.files())
                    .containsEntry(((CloudSpec.Remote) after.configuration().spec(name)).caFile(), certificate);
        }

        Files.writeString(file, certificate.repeat(500_000 / certificate.length()));
        assertThatThrownBy(() -> export(config, "KEY")).hasMessageContaining("too long to read back");
    }

    @Test
    void anExportKeepsWhatKitsNeed() throws IOException {
        String kitKey = "{\"client_email\": \"reader\"}";
        Files.writeString(folder.resolve("reader.json"), kitKey);
        String config = CONFIG.replace("cost = 0.50", "kit_path = 'view'")
                .replace("access_key = \"id\"", "access_key = 'id', kit_access_key = 'r', kit_secret_key = '${SUB}'")
                .replace("credentials_file", "kit_credentials_file = 'reader.json', credentials_file");
        Export.Unpacked after = reread(export(config, "KEY").text()).unpack(Path.of("/new"), Path.of("/new"), Map.of());
        var clouds = Configuration.clouds(after.configuration().root());
        assertThat(clouds.get(0).kit()).isEqualTo(new CloudSpec.Directory(folder.resolve("view")));
        assertThat(clouds.get(2).kit()).isEqualTo(new CloudSpec.S3("b", "", null, null, "r", "sub"));
        assertThat(after.files()).containsEntry(((CloudSpec.Gcs) clouds.get(3).kit()).credentialsFile(), kitKey);
    }

    @Test
    void aMovedConfigurationKeepsItsPlacesAndItsVariables() throws IOException {
        Configuration before = read("strew.toml", CONFIG);
        String text = before.textAt(folder.resolve("new/strew.toml"));
        Files.createDirectory(folder.resolve("new"));
        Configuration after = read("new/strew.toml", text);

        assertThat(text).contains("${SECRET}", "${SUB}", "~/shares", "[[cloud]]");
        before.cloudNames().forEach(name -> assertThat(after.spec(name)).isEqualTo(before.spec(name)));
        assertThat(before.textAt(folder.resolve("other.toml"))).isEqualTo(CONFIG);
        assertThat(read("new/strew.toml", "# mine\n" + text).textAt(folder.resolve("x/strew.toml")))
                .startsWith("# mine");
    }

    @Test
    void theFingerprintFollowsOnlyWhatARecoveryNeeds() throws IOException {
        String first = export(CONFIG, "KEY").fingerprint();
        assertThat(export("# note\n" + CONFIG.replace("1s", "2s"), "KEY").fingerprint())
                .isEqualTo(first);
        assertThat(export(CONFIG, "NEW").fingerprint()).isNotEqualTo(first);
        assertThat(export(CONFIG.replace("\"id\"", "\"rotated\""), "KEY").fingerprint())
                .isNotEqualTo(first);
        assertThat(export(CONFIG.replace("30d", "off"), "KEY").fingerprint()).isNotEqualTo(first);
        assertThat(export(CONFIG.replace("k = 3", "k = 2"), "KEY").fingerprint())
                .isNotEqualTo(first);
        assertThat(export(CONFIG + "[catalog]\ntype = 'postgresql'\nurl = 'jdbc:postgresql://db/strew'\n", "KEY")
                        .fingerprint())
                .isNotEqualTo(first);
        Files.writeString(folder.resolve("google.json"), "{}");
        assertThat(export(CONFIG, "KEY").fingerprint()).isNotEqualTo(first);
    }

    @Test
    void aNewExportKnowsWhatOnlyTheEarlierOneHolds() throws IOException {
        String source = "[[key_source]]\nname = 'local'\ntype = 'enclave'\nmode = 'plain'\n";
        Path half = Files.writeString(folder.resolve("enclave-local.key"), "the half");
        Export earlier = reread(export(CONFIG + source, "KEY").text());
        assertThat(export(CONFIG.replace("\"id\"", "\"rotated\"") + source, "KEY")
                        .lacks(earlier, Set.of()))
                .isEmpty();
        assertThat(export(CONFIG.replaceAll(", credentials_file = [^,}]+", "") + source, "KEY")
                        .lacks(earlier, Set.of()))
                .get()
                .asString()
                .startsWith("credentials for cloud");
        Files.writeString(half, "made anew");
        assertThat(export(CONFIG + source, "KEY").lacks(earlier, Set.of())).hasValue("a key of key source local");
    }

    @Test
    void anExportCutAnywhereIsRefused() throws IOException {
        String text = export(CONFIG, "KEY").text().strip();
        for (int length = 0; length < text.length(); length++) {
            if (!Character.isLowSurrogate(text.charAt(length))) {
                String cut = text.substring(0, length);
                assertThatThrownBy(() -> reread(cut), "%s", cut).isInstanceOf(ConfigException.class);
            }
        }
    }

    @Test
    void theWrongKindOfFileIsNamed() throws IOException {
        String text = export(CONFIG, "KEY").text();
        assertThatThrownBy(() -> reread(text.replace("version = 1", "version = 2")))
                .hasMessageContaining("version 2");
        assertThatThrownBy(() -> reread(CONFIG)).hasMessageContaining("not a whole export");
        assertThatThrownBy(() -> read("strew.toml", text)).hasMessageContaining("recover --from");
    }

    private Configuration read(String name, String text) throws IOException {
        return Configuration.read(Files.writeString(folder.resolve(name), text), ENVIRONMENT);
    }

    private Export export(String config, String key) throws IOException {
        return Export.of(read("strew.toml", config), key, Map.of("secret_key", AWKWARD), folder);
    }

    private Export reread(String text) throws IOException {
        return Export.read(Files.writeString(folder.resolve("export"), text));
    }
}
