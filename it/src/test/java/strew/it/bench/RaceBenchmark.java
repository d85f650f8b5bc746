package strew.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import strew.it.bench.LightClient.Target;
import strew.it.harness.Checkout;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;

/// strew beside MinIO, like for like: four folders on one disk, one of them parity, with encryption on.
final class RaceBenchmark {
    private RaceBenchmark() {}

    static void main(String[] arguments) throws Exception {
        var race = new Race("race", arguments);
        try (var sandbox = new Sandbox()) {
            sandbox.useJavaOptions(System.getenv().getOrDefault("STREW_JAVA_OPTS", ""));
            Gateway gateway = new Layout(sandbox).fourFolders(3).serveNewStore();
            gateway.put("first", new byte[Race.SMALL_BYTES]);
            race.run(List.of(Target.of(gateway), startMinio(sandbox)));
            gateway.stop();
            timeLaunches(sandbox);
        }
    }

    private static Target startMinio(Sandbox sandbox) throws Exception {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Map.of(
                        "MINIO_ROOT_USER", Backend.ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD", Backend.SECRET_KEY,
                        "MINIO_BROWSER", "off",
                        "MINIO_UPDATE", "off",
                        "MINIO_CALLHOME_ENABLE", "off",
                        "MINIO_CI_CD", "1",
                        "MINIO_STORAGE_CLASS_STANDARD", "EC:1",
                        "MINIO_KMS_AUTO_ENCRYPTION", "on",
                        "MINIO_KMS_SECRET_KEY", "race:" + Base64.getEncoder().encodeToString(Samples.random(0, 32)))
                .forEach(sandbox::set);
        sandbox.start(
                Checkout.tool("minio"),
                "server",
                "--quiet",
                "--address",
                "127.0.0.1:" + port,
                sandbox.path("minio") + "/{1...4}");
        var minio = new Target(
                "MinIO",
                URI.create("http://127.0.0.1:" + port),
                AwsBasicCredentials.create(Backend.ACCESS_KEY, Backend.SECRET_KEY));
        Eventually.until("MinIO serves", () -> {
            try (var client = new LightClient(minio)) {
                client.put("", ByteBuffer.allocate(0));
                assertThat(client.put("first", ByteBuffer.allocate(1)))
                        .containsIgnoringCase("x-amz-server-side-encryption");
                return true;
            } catch (IOException _) {
                return false;
            }
        });
        return minio;
    }

    private static void timeLaunches(Sandbox sandbox) throws Exception {
        List<Double> seconds = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            long began = System.nanoTime();
            Gateway gateway = sandbox.serve();
            try (var client = new LightClient(Target.of(gateway))) {
                client.get("first", ByteBuffer.allocate(Race.SMALL_BYTES));
            }
            seconds.add((System.nanoTime() - began) / 1e9);
            gateway.stop();
        }
        System.out.printf("From launch to the first read: %.1f s%n", Load.median(seconds));
    }
}
