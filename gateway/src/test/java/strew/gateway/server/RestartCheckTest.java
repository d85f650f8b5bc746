package strew.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.gateway.server.StoreDirectory.CONFIG;
import static strew.gateway.server.StoreDirectory.POOL;
import static strew.gateway.server.StoreDirectory.cloud;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.gateway.datadir.RootSecret;
import strew.store.admin.Users;
import strew.store.engine.Store;

/// A running gateway foresees what its next start would say.
class RestartCheckTest {
    @TempDir
    Path home;

    private StoreDirectory data;
    private Store store;

    @BeforeEach
    void start() throws IOException {
        data = new StoreDirectory(home);
        store = data.start();
        assertThat(data.checkup().start()).isNull();
    }

    @AfterEach
    void stop() {
        data.close();
    }

    @Test
    void eachConfigurationThatAStartRefusesIsForeseen() throws IOException {
        store.buckets().create("books", "root", "root");
        store.admin().users().add("ann", null, "ann", Set.of(), new Users.KeyPair("ann", "the-secret-of-ann"));
        store.admin().kits().issue("ann");
        Map<String, String> wrong = Map.of(
                CONFIG + "[",
                "not valid TOML",
                CONFIG.replace("k = 3", "k = 5"),
                "k must be from 1",
                CONFIG.replace("k = 3", "k = 2"),
                "k was 3",
                CONFIG.replace("'default'", "'renamed'"),
                "still holds buckets",
                CONFIG + cloud("unmounted"),
                "Cloud unmounted",
                "escrow = true\n" + CONFIG,
                "revoke the kits",
                CONFIG + POOL.replace("default", "open") + "scheme = 'caont-rs'\n",
                "a kit could read all of it");
        for (var each : wrong.entrySet()) {
            data.configure(each.getKey());
            assertThat(data.checkup().start())
                    .startsWith("The next start would fail.")
                    .contains(each.getValue());
        }
        Files.createDirectory(data.path("clouds/e"));
        String larger = CONFIG + cloud("e") + POOL.replace("default", "second").replace("'a'", "'e'");
        data.configure(larger);
        assertThat(data.checkup().start()).isNull();
        assertThat(data.path("clouds/e")).isEmptyDirectory();

        for (var each : wrong.entrySet()) {
            data.configure(each.getKey());
            assertThatThrownBy(data::start).hasMessageContaining(each.getValue());
        }
        data.configure(larger);
        data.start();
    }

    @Test
    void soIsOneThatLeavesTheJournalBehind() throws IOException {
        data.configure(cloud("a") + cloud("b") + "[[pool]]\nname = 'default'\nclouds = ['a', 'b']\nk = 1\n");
        assertThat(data.checkup().start()).contains("3 of them must stay in the configuration");
        assertThatThrownBy(data::start).hasMessageContaining("3 of them must stay in the configuration");
    }

    @Test
    void soAreALostKeyAndAShortSecret() throws IOException {
        Files.writeString(data.directory.file(RootSecret.ADMIN_TOKEN), "short");
        assertThat(data.checkup().start()).contains("admin-token must hold at least 16");
        Files.delete(data.directory.recoveryKey());
        assertThat(data.checkup().start()).contains("recovery.key is missing");
    }
}
