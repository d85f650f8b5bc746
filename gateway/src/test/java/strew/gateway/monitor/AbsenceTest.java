package strew.gateway.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.gateway.config.AlertSettings;
import tools.jackson.databind.json.JsonMapper;

class AbsenceTest {
    private final BlockingQueue<String> texts = new LinkedBlockingQueue<>();
    private HttpServer receiver;

    @BeforeEach
    void listen() throws Exception {
        receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        receiver.createContext("/", exchange -> {
            texts.add(JsonMapper.shared()
                    .readTree(exchange.getRequestBody())
                    .required("text")
                    .asString());
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        receiver.start();
    }

    @AfterEach
    void stop() {
        receiver.stop(0);
    }

    @Test
    void theWebhookIsToldOnceThatItHasLastedAndOnceThatItIsOver() throws Exception {
        var downFor = Duration.ofSeconds(2);
        var url = URI.create("http://127.0.0.1:" + receiver.getAddress().getPort());
        try (var absence = new Absence(new AlertSettings(downFor, Duration.ZERO, 0, url))) {
            absence.goesOn("Brief.");
            assertThat(absence.message()).get().asString().endsWith("Brief.");
            absence.ended();
            assertThat(absence.message()).isEmpty();

            absence.goesOn("Early.");
            Thread.sleep(downFor);
            absence.goesOn("Lasting.");
            absence.goesOn("Still.");
            absence.ended();

            assertThat(texts.poll(1, TimeUnit.MINUTES)).startsWith("strew: ").endsWith("Lasting.");
            assertThat(texts.poll(1, TimeUnit.MINUTES))
                    .startsWith("strew, resolved: ")
                    .endsWith("Still.");
        }
    }
}
