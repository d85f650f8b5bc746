package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.MinioUsers;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;

/// The runbook of `docs/access.md`. Every write needs all three clouds, so none succeeds while MinIO is out of reach.
class DepartureTest {
    private static final String BUCKET = "ledgers";
    private static final String SHARES = Layout.bucketOf("nas");
    private static final byte[] CONTENT = Samples.random(1, 100_000);

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final AtomicBoolean ended = new AtomicBoolean();

    @Test
    void aUserLeavesWhileOthersWork() throws Exception {
        Layout layout =
                new Layout(sandbox).remote("nas", Backend.MINIO).directory("b").directory("c");
        var minio = new MinioUsers(layout.server(Backend.MINIO));
        minio.addWriter("gateway-1", SHARES);
        minio.addReader("kits-1", SHARES);
        Path config = layout.add("nas", "kit_access_key = 'kits-1'\nkit_secret_key = 'secret-of-kits-1'")
                .add("b", "kit_path = '../clouds/b'")
                .pool("default", 2, "nas", "b", "c")
                .write();
        Files.writeString(
                config,
                Files.readString(config)
                                .replace(Backend.ACCESS_KEY, "gateway-1")
                                .replace(Backend.SECRET_KEY, MinioUsers.secretOf("gateway-1"))
                        + "write_quorum = 3\n");
        Gateway gateway = sandbox.serve();
        try (S3Client leaver = addUser(gateway, "leaver");
                S3Client heir = addUser(gateway, "heir")) {
            leaver.createBucket(request -> request.bucket(BUCKET));
            leaver.putObject(request -> request.bucket(BUCKET).key("kept"), RequestBody.fromBytes(CONTENT));
            gateway.admin()
                    .call(
                            200,
                            "PUT",
                            "/v1/buckets/ledgers/policy",
                            "{\"read\": \"user:heir\", \"write\": \"user:heir\"}");
            gateway.admin().runJob("{\"kind\": \"publish\", \"bucket\": \"ledgers\"}");
            sandbox.strew("kit", "leaver", "--out", "leaver.kit").assertSuccess();
            Files.copy(sandbox.dataDirectory().resolve("recovery.key"), sandbox.path("old.key"));

            CompletableFuture<Integer> rounds =
                    CompletableFuture.supplyAsync(() -> work(heir), Thread::startVirtualThread);
            try {
                depart(minio, config);
            } finally {
                ended.set(true);
            }
            assertThat(rounds.join()).isGreaterThan(5);
            assertThatThrownBy(leaver::listBuckets).hasMessageContaining("No user has that access key");
            assertThat(heir.getBucketAcl(request -> request.bucket(BUCKET))
                            .owner()
                            .id())
                    .isEqualTo("heir");
        }
        gateway.stop();
        sandbox.strew("restore", "--kit", "heir.kit", "s3://ledgers/kept", "back")
                .assertSuccess();
        assertThat(sandbox.path("back/kept")).hasBinaryContent(CONTENT);
        sandbox.strew("recover", "--dir", "other", "--config", config.toString(), "--recovery-key", "old.key")
                .assertRefusal("replaced by a newer one");
    }

    private void depart(MinioUsers minio, Path config) throws Exception {
        sandbox.strew("user", "remove", "leaver", "--to", "heir").assertReport(0, "heir now owns: ledgers");
        sandbox.strew("rekey", BUCKET, "--active").assertSuccess();
        sandbox.strew("restore", "--kit", "leaver.kit").assertRefusal("opens no bucket");

        minio.addWriter("gateway-2", SHARES);
        minio.addReader("kits-2", SHARES);
        Files.writeString(
                config,
                Files.readString(config).replace("gateway-1", "gateway-2").replace("kits-1", "kits-2"));
        sandbox.strew("cloud", "reconnect", "nas").assertSuccess();
        sandbox.strew("kit", "heir", "--out", "early.kit").assertSuccess();
        for (String old : List.of("gateway-1", "kits-1")) {
            minio.remove(old);
        }

        sandbox.strew("key", "replace").assertSuccess();
        sandbox.strew("export", "saved").assertSuccess();
        sandbox.strew("key", "retire").assertReport(0, "again for: heir");
        sandbox.strew("kit", "heir", "--out", "heir.kit").assertSuccess();
    }

    /// The client does not retry, so one failed request fails the test.
    private int work(S3Client s3) {
        int rounds = 0;
        for (; !ended.get(); rounds++) {
            byte[] content = Samples.random(rounds, 20_000);
            s3.putObject(request -> request.bucket(BUCKET).key("work"), RequestBody.fromBytes(content));
            Samples.assertSameBytes("work", read(s3, "work"), content);
            Samples.assertSameBytes("kept", read(s3, "kept"), CONTENT);
            LockSupport.parkNanos(250_000_000);
        }
        return rounds;
    }

    private static byte[] read(S3Client s3, String key) {
        return s3.getObjectAsBytes(request -> request.bucket(BUCKET).key(key)).asByteArrayUnsafe();
    }

    private static S3Client addUser(Gateway gateway, String name) throws Exception {
        var keys = gateway.admin()
                .call(201, "POST", "/v1/users", "{\"name\": \"%s\"}".formatted(name))
                .required("keys");
        return gateway.s3As(AwsBasicCredentials.create(
                keys.required("access_key").asString(),
                keys.required("secret_key").asString()));
    }
}
