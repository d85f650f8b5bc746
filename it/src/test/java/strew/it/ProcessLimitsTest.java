package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Model.refused;
import static strew.it.harness.Samples.KIB;

import com.google.common.io.Closer;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import strew.it.harness.Checkout;
import strew.it.harness.Child;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;

/// The kernel's limits on the process stop it only while they are met.
class ProcessLimitsTest {
    private static final Path PRLIMIT = Path.of("/usr/bin/prlimit");

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Model model = new Model();

    @Test
    void idleConnectionsStopNoWriteAndTheCatalogOutlivesAnIoError() throws Exception {
        new Layout(sandbox).fourFolders(3).write();
        Checkout.build();
        Child server = sandbox.start(
                PRLIMIT,
                "--nofile=1024",
                Checkout.LAUNCHER.toString(),
                "serve",
                "--listen=127.0.0.1:0",
                "--admin-listen=127.0.0.1:0");
        Gateway gateway = Gateway.await(server);
        try (S3Client early = gateway.s3As(gateway.keys())) {
            early.createBucket(request -> request.bucket(Gateway.BUCKET));
        }

        try (Closer idle = Closer.create()) {
            for (int i = 0; i < 1100; i++) {
                URI port = i % 5 == 0 ? gateway.adminUrl() : gateway.url();
                idle.register(new Socket(port.getHost(), port.getPort()));
            }
            // A new client has to get past all that came before it.
            try (S3Client late = gateway.s3As(gateway.keys())) {
                late.putObject(
                        request -> request.bucket(Gateway.BUCKET).key("among"),
                        RequestBody.fromBytes(Samples.random(1, 300 * KIB)));
                model.acknowledged("among", 1, 300 * KIB);
            }
            gateway.admin().get("/readyz");
        }
        assertThat(gateway.log()).contains("limit of 1024 open files").doesNotContain("Too many open files");

        // No file can grow, so the catalog's log gets an error that RocksDB never resumes from.
        limitFileSize(server, "0");
        assertThat(refused(503, () -> gateway.delete("among"))).contains("File too large");
        gateway.admin().call(503, "GET", "/readyz", "");
        assertThat(gateway.admin().status().get("warnings").toString()).contains("File too large");
        model.assertExactly(gateway);

        limitFileSize(server, "unlimited");
        Eventually.until("the store is open again", () -> gateway.log().contains("open again"));
        gateway.admin().get("/readyz");
        model.put(gateway, "after", 300 * KIB);
        model.assertExactly(gateway);
        gateway.stop();
    }

    private void limitFileSize(Child server, String bytes) throws Exception {
        sandbox.start(PRLIMIT, "--pid=" + server.process().pid(), "--fsize=" + bytes + ":")
                .await()
                .assertSuccess();
    }
}
