package strew.gateway.monitor;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.cloud.net.Proxies;
import strew.gateway.config.AlertSettings;
import strew.gateway.http.HttpServer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class WebhookTest {
    private final BlockingQueue<JsonNode> received = new LinkedBlockingQueue<>();
    private final Queue<Integer> answers = new ConcurrentLinkedQueue<>();
    private volatile CountDownLatch answering = new CountDownLatch(0);

    @AutoClose
    private HttpServer receiver;

    @BeforeEach
    void listen() throws IOException {
        receiver = HttpServer.start(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), exchange -> {
            received.add(JsonMapper.shared().readTree(exchange.body().readAllBytes()));
            Uninterruptibles.awaitUninterruptibly(answering);
            exchange.responseHeaders().set("Location", "/elsewhere");
            exchange.respond(answers.isEmpty() ? 200 : answers.remove());
        });
    }

    private URI url() {
        return URI.create(
                "http://127.0.0.1:%d/hush".formatted(receiver.address().getPort()));
    }

    private Webhook webhook(Duration deadline) {
        return new Webhook(url(), "7@north", deadline, Duration.ofMillis(1), new Proxies(Map.of()));
    }

    @Test
    void aGatewayThatCannotJoinSaysWhy() throws InterruptedException {
        try (var notifier =
                new AlertNotifier(new AlertSettings(Duration.ZERO, Duration.ZERO, 0, Duration.ZERO, url()))) {
            notifier.absent("The catalog is behind.");
            assertThat(received.poll(60, SECONDS).required("text").asString())
                    .contains("cannot join")
                    .endsWith("The catalog is behind.");
            assertThat(notifier.absence()).get().asString().endsWith("The catalog is behind.");

            notifier.joined();
            assertThat(notifier.absence()).isEmpty();
        }
    }

    @Test
    void goesThroughTheProxy() throws Exception {
        Queue<String> logins = new ConcurrentLinkedQueue<>();
        try (var proxy = HttpServer.start(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), exchange -> {
            logins.add(exchange.headers().get("Proxy-Authorization"));
            exchange.respond(200);
        })) {
            var proxies = new Proxies(
                    Map.of("HTTP_PROXY", "me:pw@127.0.0.1:" + proxy.address().getPort()));
            try (var webhook = new Webhook(url(), "7@north", Duration.ofMinutes(1), Duration.ZERO, proxies)) {
                assertThat(webhook.test()).isEmpty();
            }
        }
        assertThat(logins).containsExactly("Basic bWU6cHc=");
        assertThat(received).isEmpty();
    }

    private static Alert alert(String message) {
        return new Alert("cloud_down", "a", message, Instant.EPOCH);
    }

    private String nextText() throws InterruptedException {
        return received.poll(60, SECONDS).required("text").asString();
    }

    @Test
    void passingFailuresAreTriedAFewTimesAndOthersOnce() throws Exception {
        answers.addAll(List.of(503, 429, 200, 307, 404, 500, 500, 500, 500, 500, 500));
        try (Webhook webhook = webhook(Duration.ofMinutes(1))) {
            List.of("1", "2", "3", "4").forEach(message -> webhook.send(alert(message), true, () -> {}));
            webhook.send(alert("<!channel> &\nx"), false, () -> {});

            for (int message : List.of(1, 1, 1, 2, 3, 4, 4, 4, 4, 4, 4)) {
                assertThat(nextText()).isEqualTo("strew 7@north: " + message);
            }
            assertThat(received.poll(60, SECONDS)).isEqualTo(JsonMapper.shared().readTree("""
                    {"version": 1, "text": "strew 7@north, resolved: &lt;!channel&gt; &amp; x", "status": "resolved",
                     "gateway": "7@north",
                     "alert": {"name": "cloud_down", "subject": "a", "message": "<!channel> &\\nx",
                               "since": "1970-01-01T00:00:00Z"}}"""));
            assertThat(webhook.dropped()).isEqualTo(3);
        }
    }

    @Test
    void aSilentReceiverHoldsNobodyUpAndTheQueueHasAnEnd() throws Exception {
        answering = new CountDownLatch(1);
        try (Webhook patient = webhook(Duration.ofMinutes(1));
                Webhook hasty = webhook(Duration.ofMillis(100))) {
            patient.send(alert("first"), true, () -> {});
            assertThat(nextText()).endsWith("first");
            for (int i = 0; i < Webhook.QUEUE + 5; i++) {
                patient.send(alert("more"), true, () -> {});
            }
            assertThat(patient.dropped()).isEqualTo(5);
            assertThat(hasty.test()).hasValue("it did not answer in time");
        } finally {
            answering.countDown();
        }
    }
}
