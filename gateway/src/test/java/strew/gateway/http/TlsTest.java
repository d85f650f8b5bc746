package strew.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.gateway.tls.Openssl.EC_KEY;

import com.google.common.io.Closer;
import io.netty.util.LeakPresenceDetector;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.s3.Signing;
import strew.gateway.tls.Certificates;
import strew.gateway.tls.Openssl;
import strew.gateway.tls.Pins;

class TlsTest {
    private static final String GET = "GET / HTTP/1.1\r\n\r\n";

    @TempDir
    private Path folder;

    private Certificates certificates;
    private Path pins;
    private HttpServer server;

    @AfterEach
    void leavesNoBuffer() {
        server.close();
        certificates.close();
        LeakPresenceDetector.check();
    }

    private void serve(String makeKey, Duration handshake) throws Exception {
        Openssl files = new Openssl(folder).selfSigned(makeKey);
        certificates = files.load(InstantSource.system());
        pins = files.pins(certificates);
        Duration ample = Duration.ofMinutes(2);
        server = HttpServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                exchange -> {
                    exchange.responseHeaders().set("secure", exchange.secure());
                    boolean wanted = exchange.target().equals("/");
                    exchange.respond(
                            wanted ? 200 : 403,
                            "text/plain",
                            wanted ? exchange.body().readAllBytes() : new byte[1]);
                },
                new Transport(certificates, List.of()),
                new Limits(16, ample, handshake, ample, ample, ample));
    }

    private void serve() throws Exception {
        serve(EC_KEY, Limits.DEFAULT.head());
    }

    private RawClient connect(String protocol) throws IOException {
        var socket = (SSLSocket) Pins.trusting(pins)
                .createSocket(server.address().getAddress(), server.address().getPort());
        socket.setEnabledProtocols(new String[] {protocol});
        return new RawClient(socket);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                EC_KEY,
                "openssl ecparam -name secp384r1 -genkey -out key",
                "openssl ecparam -name secp521r1 -genkey -noout -out key",
                "openssl genpkey -algorithm ed448 -out key",
                "openssl genpkey -algorithm ed25519 -out key",
                "openssl genrsa -out key 2048",
                "openssl genrsa 2048 | openssl pkey -traditional -text -out key"
            })
    void everyUsualKindOfKeyShakesHands(String makeKey) throws Exception {
        serve(makeKey, Limits.DEFAULT.head());
        for (String protocol : List.of("TLSv1.3", "TLSv1.2")) {
            try (RawClient client = connect(protocol)) {
                assertThat(client.send(GET).reply().headers()).containsEntry("secure", "true");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void largeBodiesPassAndAnEarlyAnswerArrives(String protocol) throws Exception {
        serve();
        String body = Signing.noise(new Random(1), 3 << 20);
        String rest = " HTTP/1.1\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
        try (RawClient client = connect(protocol)) {
            assertThat(client.send("PUT /" + rest).reply().body().equals(body)).isTrue();
            assertThat(client.send("PUT /unwanted" + rest).reply().status()).isEqualTo(403);
        }
    }

    @Test
    void aBodyThatEndsWithTheSessionIsCut() throws Exception {
        serve();
        try (RawClient client = connect("TLSv1.3")) {
            client.send("PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\na").socket().shutdownOutput();
            assertThat(client.reply().body()).contains("ended before the body");
        }
    }

    @Test
    void plainHttpIsToldToUseHttps() throws Exception {
        serve();
        try (var client = new RawClient(server.address())) {
            RawClient.Reply reply = client.send(GET).reply();
            assertThat(reply.status()).isEqualTo(400);
            assertThat(reply.body()).contains("use https://");
            assertThat(client.in().read()).isEqualTo(-1);
        }
    }

    @ParameterizedTest(name = "{index}")
    @ValueSource(strings = {"", "\026\003", "\026\003\001\001\001\001", "\026\003\001\000\004junk"})
    void aHandshakeThatStallsOrIsWrongIsDropped(String sent) throws Exception {
        serve(EC_KEY, Duration.ofMillis(200));
        try (var client = new RawClient(server.address())) {
            assertThat(client.send(sent).in().readAllBytes())
                    .as("an alert at most")
                    .hasSizeLessThan(32);
        }
    }

    @Test
    void aFullPortClosesAnIdleConnectionAndNotAnOlderHandshake() throws Exception {
        serve(EC_KEY, Duration.ofMinutes(2));
        try (Closer closer = Closer.create()) {
            RawClient midHandshake = new RawClient(server.address()).send("\026\003\001\001\001\001");
            closer.register(midHandshake::close);
            RawClient idle = new RawClient(server.address());
            closer.register(idle::close);
            for (int i = 0; i < 14; i++) {
                closer.register(new RawClient(server.address()).send("GET / HT")::close);
            }

            assertThat(idle.in().read()).isEqualTo(-1);
            midHandshake.socket().setSoTimeout(200);
            assertThatThrownBy(midHandshake.in()::read).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void aServerWithAnotherKeyIsNotTrusted() throws Exception {
        serve();
        Files.writeString(pins, "0".repeat(64));
        try (RawClient client = connect("TLSv1.3")) {
            assertThatThrownBy(() -> client.send(GET)).isInstanceOf(SSLHandshakeException.class);
        }
    }
}
