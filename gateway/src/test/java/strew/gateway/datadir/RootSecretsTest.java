package strew.gateway.datadir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RootSecretsTest {
    @TempDir
    Path home;

    private DataDirectory directory;

    @BeforeEach
    void makeFolders() throws IOException {
        directory = new DataDirectory(home, null);
        Files.createDirectory(directory.state());
        Files.createDirectory(directory.credentials());
    }

    @Test
    void aNewStoreTakesNoShortSecret() throws IOException {
        assertRefused(true, Map.of("STREW_SECRET_KEY", "x".repeat(15)), "STREW_SECRET_KEY");
        assertRefused(true, Map.of("STREW_ADMIN_TOKEN", "x"), "STREW_ADMIN_TOKEN");
        Files.writeString(directory.file(RootSecret.SECRET_KEY), "short");
        assertRefused(true, Map.of(), "secret-key");
        start(true, Map.of("STREW_ACCESS_KEY", "me", "STREW_SECRET_KEY", "x".repeat(16)));
        assertThat(directory.file(RootSecret.SECRET_KEY)).hasContent("x".repeat(16));
    }

    @Test
    void aStoreKeepsTheShortSecretsThatItHadAndTakesNoOthers() throws IOException {
        Files.writeString(directory.file(RootSecret.SECRET_KEY), "old\n");
        assertRefused(false, Map.of("STREW_SECRET_KEY", "new"), "STREW_SECRET_KEY");
        // A recovery brings no admin token back, so the variable gives the old one.
        start(false, Map.of("STREW_SECRET_KEY", "old", "STREW_ADMIN_TOKEN", "token"));
        assertThat(start(false, Map.of()).get(RootSecret.ADMIN_TOKEN)).isEqualTo("token");

        assertRefused(false, Map.of("STREW_ADMIN_TOKEN", "old"), "STREW_ADMIN_TOKEN");
        Files.writeString(directory.file(RootSecret.SECRET_KEY), "edited\n");
        assertRefused(false, Map.of(), "secret-key");
    }

    private RootSecrets start(boolean newStore, Map<String, String> environment) throws IOException {
        var secrets = new RootSecrets(directory, environment);
        secrets.requireLongEnough(newStore);
        secrets.save();
        return secrets;
    }

    private void assertRefused(boolean newStore, Map<String, String> environment, String source) {
        assertThatThrownBy(() -> start(newStore, environment)).hasMessageContaining(source + " must hold at least 16");
    }
}
