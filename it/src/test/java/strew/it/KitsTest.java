package strew.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import com.google.common.collect.ObjectArrays;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.services.s3.S3Client;
import strew.it.harness.AdminApi;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.MinioUsers;
import strew.it.harness.Outcome;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;

/// What kits open with no gateway running, before and after each kind of revocation and a recovery. A kit has just
/// three of the four clouds, so it cannot do without its read-only user on MinIO.
@Order(1)
class KitsTest {
    private static final String SOURCE = "s3://" + BUCKET;
    private static final String PUBLISH = "{\"kind\": \"publish\", \"bucket\": \"%s\"}".formatted(BUCKET);
    private static final byte[] OLD = Samples.random(1, MIB);
    private static final byte[] NEW = Samples.random(2, 1000);

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void cryptographyShutsOutTheRevokedAndSurvivesARecovery() throws Exception {
        Gateway first = start();
        issueKits();
        first.admin().call(200, "POST", "/v1/users/leaver/attributes", "{\"take\": [\"eu\"]}");
        first.put("new", NEW);
        first.put("../odd\0key", "odd".getBytes(UTF_8));
        first.admin().complete(PUBLISH);
        sandbox.strew("export", "saved").assertSuccess();
        List<String> before = accessState(first.admin());
        first.kill();
        Sandbox.delete(sandbox.dataDirectory());

        Outcome lazy = restore("leaver", SOURCE, "lazy").assertReport(0, "Restored 1 object");
        assertThat(lazy.err()).contains("only its older objects");
        assertRestored("lazy", "folder/old");
        assertThat(restore("leaver", SOURCE + "/new", "-").assertReport(1, "").err())
                .contains("opens no object");

        sandbox.strew("recover", "--from", "saved").assertSuccess();
        Gateway second = sandbox.serve();
        assertThat(accessState(second.admin())).isEqualTo(before);
        assertThat(readAs(second, "stayer")).isEqualTo(NEW);
        assertThatThrownBy(() -> readAs(second, "leaver")).hasMessageContaining("Status Code: 403");
        second.admin().complete("{\"kind\": \"rekey\", \"bucket\": \"%s\", \"active\": true}".formatted(BUCKET));
        second.stop();

        restore("leaver").assertRefusal("opens no bucket");
        restore("stayer").assertReport(0, SOURCE + "  as of 20");
        restore("stayer", SOURCE).assertReport(0, " 1000 new\n", " 3 ../odd\\u0000key\n");
        Outcome active = restore("stayer", SOURCE, "active").assertReport(1, "Restored 2 objects", "Not restored: 1");
        assertThat(active.errLines()).singleElement().asString().startsWith("Not restored: \"../odd\\u0000key\"");
        assertRestored("active", "folder/old", "new");
        assertThat(restore("stayer", SOURCE + "/../odd\\u0000key", "-")
                        .assertSuccess()
                        .out())
                .isEqualTo("odd");
    }

    private Gateway start() throws Exception {
        Layout layout = new Layout(sandbox).fourFolders(3).packSize(128 * KIB).remote("a", Backend.MINIO);
        var minio = new MinioUsers(layout.server(Backend.MINIO));
        minio.addReader("reader", Layout.bucketOf("a"));
        minio.addWriter("writer", Layout.bucketOf("a"));
        signInKitsAs("writer");
        Gateway gateway = layout.add("a", "kit_access_key = '${KIT_KEY}'\nkit_secret_key = '${KIT_SECRET}'")
                .add("b", "kit_path = '../clouds/b'")
                .add("c", "kit_path = '../clouds/c'")
                .serveNewStore();
        for (String user : List.of("leaver", "stayer")) {
            gateway.admin().call(201, "POST", "/v1/users", """
                    {"name": "@", "attributes": ["staff", "eu"], "access_key": "@", "secret_key": "secret-of-@"}
                    """.replace("@", user));
        }
        gateway.admin().call(200, "PUT", "/v1/buckets/" + BUCKET + "/policy", "{\"read\": \"staff and eu\"}");
        gateway.put("folder/old", OLD);
        gateway.admin().complete(PUBLISH);
        return gateway;
    }

    private void signInKitsAs(String user) {
        sandbox.set("KIT_KEY", user);
        sandbox.set("KIT_SECRET", MinioUsers.secretOf(user));
    }

    private void issueKits() throws Exception {
        sandbox.strew("kit", "leaver", "--out", "leaver.kit").assertRefusal("can write to cloud a");
        signInKitsAs("reader");
        Outcome issued = sandbox.strew("kit", "leaver", "--out", "leaver.kit").assertReport(0, "Saved kit 1 of leaver");
        assertThat(issued.errLines()).singleElement().asString().contains("Cloud d is left out");
        sandbox.strew("kit", "stayer", "--out", "leaver.kit").assertRefusal("exists");
        sandbox.strew("kit", "stayer", "--out", "stayer.kit").assertReport(0, "Saved kit 2 of stayer");
        Path kit = sandbox.path("leaver.kit");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(kit)))
                .isEqualTo("rw-------");
        assertThat(kit)
                .content()
                .contains("'leaver'", "'reader'")
                .doesNotContain(Backend.ACCESS_KEY, Backend.SECRET_KEY);
    }

    private static List<String> accessState(AdminApi admin) throws Exception {
        return List.of(
                admin.get("/v1/users").toString(),
                admin.get("/v1/buckets/" + BUCKET + "/policy").toString(),
                admin.get("/v1/buckets/" + BUCKET).required("key_version").toString());
    }

    private static byte[] readAs(Gateway gateway, String user) {
        try (S3Client s3 = gateway.s3As(AwsBasicCredentials.create(user, "secret-of-" + user))) {
            return s3.getObjectAsBytes(request -> request.bucket(BUCKET).key("new"))
                    .asByteArray();
        }
    }

    private Outcome restore(String user, String... arguments) throws Exception {
        return sandbox.strew(
                ObjectArrays.concat(new String[] {"restore", "--kit", user + ".kit"}, arguments, String.class));
    }

    private void assertRestored(String folder, String... keys) throws Exception {
        Path root = sandbox.path(folder);
        assertThat(Samples.filesIn(root))
                .map(file -> root.relativize(file).toString())
                .containsExactly(keys);
        for (String key : keys) {
            Samples.assertSameBytes(key, Files.readAllBytes(root.resolve(key)), key.equals("new") ? NEW : OLD);
        }
    }
}
