package strew.gateway.cli;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.gateway.server.StoreDirectory.CONFIG;

import com.google.common.collect.ImmutableSortedMap;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.gateway.datadir.RootSecret;
import strew.gateway.server.StoreDirectory;
import strew.store.Description;
import strew.store.Draft;
import strew.store.Precondition;
import strew.store.engine.Store;

/// What `strew export` proves, and what it will not overwrite.
class ExportCommandTest {
    @TempDir
    Path home;

    private StoreDirectory data;
    private Store store;
    private Path saved;
    private String good;

    @BeforeEach
    void exportANewStore() throws IOException {
        data = new StoreDirectory(home.resolve("data"));
        store = data.start();
        store.buckets().create("books", "root", "root");
        try (Draft draft = store.objects().write("books", "root", new ByteArrayInputStream(new byte[5000]), 5000)) {
            store.objects().put(draft, "one", new Description("etag", ImmutableSortedMap.of()), Precondition.NONE);
        }
        saved = home.resolve("saved");
        assertThat(data.checkup().export()).contains("has not been exported");
        assertThat(export(data, saved)).isEmpty();
        assertThat(data.checkup().export()).isNull();
        good = Files.readString(saved);
    }

    @AfterEach
    void stop() {
        data.close();
    }

    @Test
    void aReplacedOrRetiredKeyIsNeverExported() throws IOException {
        Path key = data.directory.recoveryKey();
        Path oldKey = Files.copy(key, home.resolve("old.key"));
        store.maintenance().replaceRecoveryKey();
        assertThat(data.checkup().export()).contains("have changed since the last export");
        assertThat(export(data, saved)).isEmpty();
        good = Files.readString(saved);
        Path newKey = Files.copy(key, home.resolve("new.key"));

        Files.copy(oldKey, key, REPLACE_EXISTING);
        assertRefused("replaced by a newer one");
        assertThat(data.checkup().export()).contains("not the store's newest recovery key");

        Files.copy(newKey, key, REPLACE_EXISTING);
        store.maintenance().retireEarlierKeys();
        assertThat(data.checkup().export()).isNull();
        Files.copy(oldKey, key, REPLACE_EXISTING);
        assertRefused("The key has been retired");
        assertThat(data.checkup().start()).contains("has been retired");
        data.close();
        assertRefused("The key has been retired");
    }

    @Test
    void cloudsAndPoolsThatDoNotGiveTheStoreAreNeverExported() throws IOException {
        data.close();
        assertThat(export(data, saved)).isEmpty();
        data.configure(CONFIG.replace("k = 3", "k = 2"));
        assertRefused("k was 3");
        data.configure(CONFIG.replace("clouds/a", "clouds/x").replace("clouds/b", "clouds/y"));
        assertRefused("Pool default needs 3 of its clouds, and 2 can be read");
        data.configure(CONFIG.replace("clouds/a", "clouds/x")
                .replace("clouds/b", "clouds/a")
                .replace("clouds/x", "clouds/b"));
        assertRefused("It holds the blobs of cloud b");

        data.configure(CONFIG);
        for (String cloud : new String[] {"a", "b", "c", "d"}) {
            try (Stream<Path> segments = Files.list(data.path("clouds/" + cloud + "/journal"))) {
                Files.delete(segments.sorted().findFirst().orElseThrow());
            }
        }
        assertRefused("journal");
    }

    @Test
    void anotherStoreUnderTheSameKeyIsNotThisOne() throws IOException {
        try (var other = new StoreDirectory(home.resolve("other"))) {
            Files.copy(data.directory.recoveryKey(), other.directory.recoveryKey());
            other.start();
            assertThat(export(other, saved)).contains("may be another store's");
        }
        data.configure(CONFIG.replace("clouds/", "../other/clouds/"));
        assertRefused("It holds another store");
    }

    @Test
    void aCloudThatCannotBeReadKeepsItsEarlierSettingsAndTheAlert() throws IOException {
        data.configure(CONFIG.replace("clouds/d", "clouds/mistyped"));
        assertThat(export(data, saved)).contains("other settings for cloud d");
        assertThat(saved).hasContent(good);
        assertThat(export(data, home.resolve("second"))).isEmpty();
        assertThat(data.checkup().export()).contains("could not be checked against cloud d");

        data.configure(CONFIG);
        assertThat(export(data, saved)).isEmpty();
        Files.move(data.path("clouds/d"), home.resolve("unmounted"));
        assertThat(export(data, saved)).isEmpty();
        assertThat(data.checkup().export()).isNull();
    }

    @Test
    void anExportKeepsWhatTheDirectoryHasLost() throws IOException {
        Files.delete(data.directory.file(RootSecret.SECRET_KEY));
        assertThat(export(data, saved)).contains("holds the root credentials");
        assertThat(saved).hasContent(good);
    }

    private void assertRefused(String why) {
        assertThat(export(data, saved)).contains("Nothing was written", why);
        assertThat(saved).hasContent(good);
        assertThat(export(data, home.resolve("fresh"))).contains(why);
        assertThat(home.resolve("fresh")).doesNotExist();
        assertThat(data.directory.state()).isDirectoryNotContaining("glob:**/export-[0-9]*");
    }

    /// Runs `strew export`, and gives why it refused, or "".
    private static String export(StoreDirectory from, Path file) {
        var errors = new StringWriter();
        int code = Main.commandLine("export")
                .setErr(new PrintWriter(errors, true))
                .execute(
                        "export",
                        file.toString(),
                        "--dir",
                        from.directory.root().toString());
        return code == 0 ? "" : "Exit %d. %s".formatted(code, errors);
    }
}
