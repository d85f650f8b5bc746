package strew.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.Gateway;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.BackendServer;
import strew.testbed.LoopbackProxy;
import strew.testbed.PrivateCa;
import strew.testbed.TlsFront;

/// A cloud with a private authority and a token that ends, behind a proxy with a password. It is Azure, since Java's
/// HTTP client takes that password only in a fresh process.
class BehindProxyTest {
    private static final String CONFIG = """
            [[cloud]]
            name = "azure"
            type = "azure"
            account = "%1$s"
            container = "shares"
            endpoint = "https://127.0.0.1:%2$d/%1$s"
            ca_file = "../ca.pem"
            sas_token = "%3$s"
            kit_sas_token = "sp=rl&se=2020-01-31&sig=old"

            [[pool]]
            name = "default"
            clouds = ["azure"]
            k = 1
            """;
    private static final String RECONNECT = "/v1/clouds/azure/reconnect";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void servesWarnsOfTheTokensEndAndRecoversFromTheExportAlone() throws Exception {
        PrivateCa authority = PrivateCa.create(Files.createDirectory(sandbox.path("authority")));
        Path config = Files.createDirectories(sandbox.dataDirectory()).resolve("strew.toml");
        Path caFile =
                Files.copy(authority.certificate(), sandbox.dataDirectory().resolveSibling("ca.pem"));
        try (var azurite = BackendServer.start(Backend.AZURITE, Files.createDirectory(sandbox.path("azurite")));
                var front = new TlsFront(azurite.port(), authority);
                var proxy = new LoopbackProxy(front.port(), "me:hunter2")) {
            azurite.createBucket("shares");
            sandbox.startQuickly();
            sandbox.set("HTTPS_PROXY", "http://me:hunter2@" + proxy.address());
            Files.writeString(config, CONFIG.formatted(Backend.ACCOUNT, front.port(), token(3)));
            Gateway gateway = sandbox.serve();
            gateway.createBucket();
            gateway.put("key", new byte[] {1, 2, 3});
            assertThat(proxy.admitted).hasPositiveValue();
            assertThat(alerted(gateway)).contains("azure sas_token", "azure kit_sas_token");

            Files.writeString(config, CONFIG.formatted(Backend.ACCOUNT, front.port(), "se=2999-01-01&sig=wrong"));
            gateway.admin().call(503, "POST", RECONNECT, "");
            assertThat(alerted(gateway)).contains("azure sas_token");
            Files.writeString(config, CONFIG.formatted(Backend.ACCOUNT, front.port(), token(90)));
            gateway.admin().call(200, "POST", RECONNECT, "");
            assertThat(alerted(gateway)).doesNotContain("azure sas_token");

            sandbox.strew("export", "saved").assertSuccess();
            assertThat(gateway.log()).doesNotContain("hunter2");
            gateway.stop();
            Files.delete(caFile);
            sandbox.strew("recover", "--dir", "other", "--from", "saved", "--read-only")
                    .assertReport(0, "1 object");
        }
    }

    private static List<String> alerted(Gateway gateway) throws Exception {
        return gateway.admin().get("/v1/alerts").findValuesAsString("subject");
    }

    /// An account's SAS token, signed here so that the test needs no SDK.
    private static String token(int days) {
        String end = LocalDate.now(ZoneOffset.UTC).plusDays(days).toString() + "T00:00:00Z";
        String signed = String.join("\n", Backend.ACCOUNT, "rwdl", "b", "co", "", end, "", "", "2019-12-12", "");
        byte[] signature = Hashing.hmacSha256(Base64.getDecoder().decode(Backend.ACCOUNT_KEY))
                .hashString(signed, UTF_8)
                .asBytes();
        return "sv=2019-12-12&ss=b&srt=co&sp=rwdl&se=%s&sig=%s"
                .formatted(end, URLEncoder.encode(Base64.getEncoder().encodeToString(signature), UTF_8));
    }
}
