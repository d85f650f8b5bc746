package strew.cloud.setup;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudSpec;
import strew.testbed.Backend;
import strew.testbed.LoopbackProxy;
import strew.testbed.PrivateCa;
import strew.testbed.TlsFront;

class FakeGcsTest extends ServerContract {
    FakeGcsTest() {
        super(Backend.FAKE_GCS);
    }

    @Test
    void signsInThroughTheProxyToo(@TempDir Path folder) throws Exception {
        PrivateCa authority = PrivateCa.create(folder);
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(1024);
        String key = Base64.getEncoder()
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded());
        try (var tokens = new ScriptedServer();
                var front = new TlsFront(URI.create(tokens.endpoint()).getPort(), authority);
                var proxy = new LoopbackProxy(front.port(), "me:hunter2")) {
            tokens.play(ScriptedServer.answer(200, "{\"access_token\": \"t\", \"expires_in\": 3600}"));
            Path file = Files.writeString(folder.resolve("key.json"), """
                    {"type": "service_account", "client_id": "1", "client_email": "a", "private_key_id": "1",
                     "token_uri": "https://127.0.0.1:%d/token",
                     "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n"}
                    """.formatted(front.port(), key));
            assertWorks(
                    new CloudSpec.Gcs(BUCKET, prefix, server.endpoint(), null, file, false, authority.certificate()),
                    Map.of("HTTPS_PROXY", "me:hunter2@" + proxy.address()));
            assertThat(proxy.admitted).hasValue(1);
        }
    }
}
