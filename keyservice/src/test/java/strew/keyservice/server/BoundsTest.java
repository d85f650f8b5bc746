package strew.keyservice.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.keyservice.Refusals.assertRefused;
import static strew.keyservice.RefusedException.Reason.UNAVAILABLE;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.keyservice.Link;
import strew.keyservice.Logged;
import strew.keyservice.remote.Enrolment;
import strew.keyservice.remote.TlsLink;
import strew.keyservice.wire.Identity;
import strew.keyservice.wire.Tls;

/// The bytes on the wire, and a key server's limits on them.
class BoundsTest {
    private static final byte[] PING = {1, 2, 3};
    private static final Duration LONG = Duration.ofMinutes(2);

    private final Logged log = new Logged();
    private final Echo echo = new Echo();
    private final List<AutoCloseable> open = new ArrayList<>();
    private Site site;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        site = new Site(Identity.random(), folder, echo);
        site.start();
    }

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
        site.close();
        log.close();
    }

    @Test
    void theEmptyAndTheLongestMessagePass() throws IOException {
        Link link = link(site.enrol("office"));
        byte[] longest = new byte[Link.MAX_MESSAGE_BYTES];
        new Random(1).nextBytes(longest);
        assertThat(link.exchange(new byte[0])).isEmpty();
        assertThat(link.exchange(longest)).isEqualTo(longest);
    }

    @Test
    void framesAreAsDocumented() throws IOException {
        SSLSocket socket = greeted();
        socket.getOutputStream().write(HexFormat.of().parseHex("010200000002abcd"));
        assertThat(socket.getInputStream().readNBytes(8)).asHexString().isEqualTo("010300000002ABCD");
    }

    @ParameterizedTest
    @CsvSource({
        "010200100001, over the limit",
        "0102ffffffff, over the limit",
        "020200000000, version 2",
        "010400000000, out of turn",
        "01ff00000000, out of turn"
    })
    void aBadHeaderGetsARefusalAndEndsTheConnection(String header, String sentence) throws IOException {
        SSLSocket socket = greeted();
        socket.getOutputStream().write(HexFormat.of().parseHex(header));
        assertThat(new String(socket.getInputStream().readAllBytes(), ISO_8859_1))
                .startsWith("\1\4")
                .contains("MALFORMED ", sentence);
        assertThat(echo.answered).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"010200", "010200000004abcd"})
    void aCutFrameNeverReachesTheService(String bytes) throws IOException {
        SSLSocket socket = greeted();
        socket.getOutputStream().write(HexFormat.of().parseHex(bytes));
        socket.shutdownOutput();
        assertThat(socket.getInputStream().readAllBytes()).isEmpty();
        assertThat(echo.answered).isEmpty();
    }

    @Test
    void silentStrangersMakeRoomForAGateway() throws IOException {
        site.limits = new Limits(2, 2, 2, LONG, LONG);
        site.start();
        Link before = link(site.enrol("office"));
        before.exchange(PING);
        List<Socket> unauthenticated = List.of(connect(), connect(), connect(), connect());

        assertThat(link(site.enrol("home")).exchange(PING)).isEqualTo(PING);
        assertThat(before.exchange(PING)).isEqualTo(PING);
        for (Socket other : unauthenticated.subList(0, 3)) {
            assertThat(other.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void connectionsAreBoundedForEachGatewayAndInAll() throws IOException {
        site.limits = new Limits(2, 1, 2, LONG, LONG);
        site.start();
        Enrolment office = site.enrol("office");
        link(office).exchange(PING);
        assertRefused(UNAVAILABLE, () -> link(office).exchange(PING)).contains("give each gateway its own");
        link(site.enrol("home")).exchange(PING);
        assertRefused(UNAVAILABLE, () -> link(site.enrol("shop")).exchange(PING))
                .contains("all the connections");
    }

    @Test
    void aHandshakeThatStallsIsEnded() throws IOException {
        site.limits = new Limits(2, 2, 2, Duration.ofMillis(100), LONG);
        site.start();
        assertThat(connect().getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void aLinkOutlivesTheServersIdleLimitAndItsRestart() throws Exception {
        site.limits = new Limits(2, 4, 4, LONG, Duration.ofMillis(300));
        site.start();
        Link link = link(site.enrol("office"));
        link.exchange(PING);
        // This one opens later, so the link's is closed by the time that it is.
        assertThat(greeted().getInputStream().read()).isEqualTo(-1);
        Thread.sleep(100);
        assertThat(link.exchange(PING)).isEqualTo(PING);

        site.start();
        Thread.sleep(100);
        assertThat(link.exchange(PING)).isEqualTo(PING);
        assertThat(echo.answered).hasSize(3);
    }

    private Link link(Enrolment enrolment) {
        var link = new TlsLink(site.address(), enrolment);
        open.add(link);
        return link;
    }

    private Socket connect() throws IOException {
        var socket = new Socket(site.address().getHost(), site.address().getPort());
        socket.setSoTimeout(30_000);
        open.add(socket);
        return socket;
    }

    private SSLSocket greeted() throws IOException {
        Identity gateway = Identity.random();
        site.roster.enrol("raw", gateway.pin());
        SSLSocket socket = Tls.forGateway(gateway, site.identity.pin()).shakeHands(connect());
        assertThat(socket.getSession().getProtocol()).isEqualTo("TLSv1.3");
        assertThat(new String(socket.getInputStream().readNBytes(19), ISO_8859_1))
                .isEqualTo("\1\1\0\0\0\15enclave plain");
        return socket;
    }
}
