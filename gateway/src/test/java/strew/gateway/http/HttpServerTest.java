package strew.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.ByteStreams;
import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.LeakPresenceDetector;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpServerTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final Duration SHORT = Duration.ofMillis(200);
    private static final String GET = "GET / HTTP/1.1\r\n\r\n";
    private static final Handler ECHO =
            exchange -> exchange.respond(200, "text/plain", exchange.body().readAllBytes());

    private final List<RawClient> clients = new ArrayList<>();
    private HttpServer server;

    @AfterEach
    void leavesNoBuffer() throws IOException {
        for (RawClient client : clients) {
            client.close();
        }
        if (server != null) {
            server.close();
        }
        LeakPresenceDetector.check();
    }

    private RawClient serve(Handler handler) throws IOException {
        return serve(handler, Limits.DEFAULT);
    }

    private RawClient serve(Handler handler, Limits limits) throws IOException {
        server = HttpServer.start(ANY_PORT, handler, Transport.PLAIN, limits);
        return connect();
    }

    private RawClient connect() throws IOException {
        clients.add(new RawClient(server.address()));
        return clients.getLast();
    }

    private static String put(long length, String more) {
        return "PUT / HTTP/1.1\r\nContent-Length: " + length + "\r\n" + more + "\r\n";
    }

    /// Waits until a count stops growing.
    private static long settled(AtomicLong count) throws InterruptedException {
        long before;
        do {
            before = count.get();
            Thread.sleep(300);
        } while (before == 0 || before != count.get());
        return before;
    }

    @Test
    void theLeakCheckSeesALeak() {
        ByteBuf buffer = ByteBufAllocator.DEFAULT.ioBuffer(16);
        assertThatThrownBy(LeakPresenceDetector::check).isInstanceOf(IllegalStateException.class);
        // The check starts its count again, so this release leaves it at minus one.
        buffer.release();
        assertThatThrownBy(LeakPresenceDetector::check).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrderAndHeadHasNoBody() throws IOException {
        RawClient client = serve(exchange -> {
            String body = new String(exchange.body().readAllBytes(), UTF_8);
            exchange.respond(200, "text/plain", ("<" + body + ">").getBytes(UTF_8));
        });
        client.send(put(1, "")
                + "aHEAD / HTTP/1.1\r\n\r\nPUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nbc\r\n0\r\n\r\n");
        assertThat(client.reply().body()).isEqualTo("<a>");
        assertThat(client.head().headers()).containsEntry("content-length", "2");
        assertThat(client.reply().body()).isEqualTo("<bc>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "abc"})
    void continueIsSentAtTheFirstRead(String body) throws IOException {
        RawClient client = serve(ECHO).send(put(body.length(), "Expect: 100-continue\r\n"));
        assertThat(client.head().status()).isEqualTo(100);
        assertThat(client.send(body).reply().body()).isEqualTo(body);
        assertThat(client.send(GET).reply().status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Expect: 100-continue\r\n"})
    void anEarlyAnswerReachesAClientThatSendsItsBodyAnyway(String expect) throws IOException {
        RawClient client = serve(exchange -> exchange.respond(403));
        RawClient.Reply reply =
                client.send(put(16 << 20, expect) + "x".repeat(16 << 20)).reply();
        assertThat(reply.status()).isEqualTo(403);
        assertThat(reply.headers()).containsEntry("connection", "close");
        assertThat(client.in().read()).isEqualTo(-1);
    }

    static Stream<String> malformed() {
        return Stream.of(
                "nonsense\r\n\r\n",
                "GET /" + "a".repeat(17_000) + " HTTP/1.1\r\n\r\n",
                "GET / HTTP/1.1\r\nA: " + "a".repeat(66_000) + "\r\n\r\n",
                "GET / HTTP/1.1\r\n" + "A: b\r\n".repeat(2000) + "\r\n",
                "GET / HTTP/2.0\r\n\r\n",
                put(-1, ""),
                put(1, "Content-Length: 2\r\n"),
                "PUT / HTTP/1.1\r\nTransfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n",
                "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("malformed")
    void malformedRequestsAreRefused(String request) throws IOException {
        RawClient client = serve(ECHO).send(request);
        assertThat(client.reply().status()).isEqualTo(400);
        assertThat(client.in().read()).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 9\r\n\r\nabc", "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"})
    void aCutBodyNeverLooksWhole(String rest) throws IOException {
        RawClient client = serve(ECHO).send("PUT / HTTP/1.1\r\n" + rest);
        client.socket().shutdownOutput();
        assertThat(client.reply().body()).contains("ended before the body did");
    }

    @Test
    void idleDawdlingAndStalledClientsTimeOut() throws IOException {
        assertThat(serve(ECHO, new Limits(9, SHORT, LONG, LONG, SHORT, LONG))
                        .in()
                        .read())
                .isEqualTo(-1);
        server.close();
        assertThat(serve(ECHO, new Limits(9, LONG, SHORT, LONG, SHORT, LONG))
                        .send("GET / HT")
                        .in()
                        .read())
                .isEqualTo(-1);
        server.close();
        assertThat(serve(ECHO, new Limits(9, LONG, LONG, SHORT, SHORT, LONG))
                        .send(put(9, ""))
                        .reply()
                        .body())
                .contains("No more of the body");
    }

    @ParameterizedTest
    @ValueSource(longs = {100, Exchange.UNKNOWN_LENGTH})
    void aFailureAfterTheStatusLineBreaksTheConnection(long length) throws IOException {
        RawClient client = serve(exchange -> {
            try (OutputStream out = exchange.stream(200, length)) {
                out.write(new byte[10]);
                out.flush();
                throw new IOException("injected");
            }
        });
        assertThatThrownBy(client.send(GET)::reply).isInstanceOf(EOFException.class);
    }

    @Test
    void aSlowReaderHoldsTheHandlerBack() throws Exception {
        var written = new AtomicLong();
        long total = 256 << 20;
        RawClient client = serve(exchange -> {
            OutputStream out = exchange.stream(200, total);
            byte[] block = new byte[1 << 16];
            while (written.getAndAdd(block.length) < total) {
                out.write(block);
            }
        });
        client.send(GET);
        assertThat(settled(written)).isLessThan(total / 4);
        client.head();
        client.in().skipNBytes(total);
    }

    @Test
    void aSlowHandlerHoldsTheSenderBack() throws Exception {
        var go = new CountDownLatch(1);
        var sent = new AtomicLong();
        long total = 256 << 20;
        RawClient client = serve(exchange -> {
            Uninterruptibles.awaitUninterruptibly(go);
            exchange.respond(
                    200,
                    "text/plain",
                    Long.toString(ByteStreams.exhaust(exchange.body())).getBytes(UTF_8));
        });
        client.send(put(total, ""));
        try (var threads = Executors.newSingleThreadExecutor()) {
            Future<RawClient.Reply> reply = threads.submit(() -> {
                byte[] block = new byte[1 << 16];
                while (sent.getAndAdd(block.length) < total) {
                    client.socket().getOutputStream().write(block);
                }
                return client.reply();
            });
            long held = settled(sent);
            go.countDown();
            assertThat(held).isLessThan(total / 4);
            assertThat(reply.get().body()).isEqualTo(Long.toString(total));
        }
    }

    @Test
    void connectionsPastTheLimitWaitTheirTurn() throws IOException {
        RawClient first = serve(ECHO, new Limits(1, LONG, LONG, LONG, SHORT, LONG));
        assertThat(first.send(put(1, "Expect: 100-continue\r\n")).head().status())
                .isEqualTo(100);
        RawClient second = connect().send(GET);
        second.socket().setSoTimeout(300);
        assertThatThrownBy(second::reply).isInstanceOf(SocketTimeoutException.class);
        second.socket().setSoTimeout(30_000);
        assertThat(first.send("a").reply().headers()).containsEntry("connection", "close");
        assertThat(second.reply().status()).isEqualTo(200);
    }

    @Test
    void atTheLimitIdleConnectionsMakeRoomAndRequestsInProgressStay() throws IOException {
        Duration forEver = Duration.ofHours(1);
        RawClient midBody = serve(ECHO, new Limits(3, forEver, forEver, forEver, SHORT, LONG));
        midBody.send(put(1, "Expect: 100-continue\r\n")).head();
        RawClient midHead = connect().send("GET / HT");
        RawClient idle = connect();

        assertThat(idle.in().read()).isEqualTo(-1);
        assertThat(connect().send(GET).reply().status()).isEqualTo(200);
        assertThat(midBody.send("a").reply().body()).isEqualTo("a");
        assertThat(midHead.send("TP/1.1\r\n\r\n").reply().status()).isEqualTo(200);
    }

    @Test
    void drainingClosesIdleConnectionsAndFinishesRequests() throws Exception {
        RawClient idle = serve(ECHO);
        idle.send(GET).reply();
        RawClient busy = connect().send(put(2, "Expect: 100-continue\r\n"));
        busy.head();
        Thread draining = Thread.ofPlatform().start(() -> server.drain(LONG));
        assertThat(idle.in().read()).isEqualTo(-1);
        assertThat(busy.send("ok").reply().body()).isEqualTo("ok");
        draining.join();
        assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
    }

    @Test
    void drainingGivesUpAtItsDeadlineWithoutInterrupting() throws IOException {
        var interrupted = new CompletableFuture<Boolean>();
        RawClient busy = serve(exchange -> {
            try {
                ECHO.handle(exchange);
            } finally {
                interrupted.complete(Thread.currentThread().isInterrupted());
            }
        });
        busy.send(put(2, "Expect: 100-continue\r\n")).head();
        server.drain(SHORT);
        assertThat(interrupted).isCompletedWithValue(false);
        assertThat(busy.in().read()).isEqualTo(-1);
    }

    @Test
    void aBusyPortIsABindException() throws IOException {
        serve(ECHO);
        assertThatThrownBy(() -> HttpServer.start(server.address(), ECHO)).isInstanceOf(BindException.class);
    }
}
