package strew.cloud.setup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.CloudContract.assertFails;
import static strew.cloud.CloudException.Kind.CANCELLED;
import static strew.cloud.CloudException.Kind.FULL;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.cloud.CloudException.Kind.TRANSIENT;
import static strew.cloud.CloudException.Kind.WRONG_LENGTH;
import static strew.cloud.setup.ScriptedServer.answer;
import static strew.cloud.setup.ScriptedServer.claiming;
import static strew.cloud.setup.ScriptedServer.reset;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.cloud.setup.ScriptedServer.Answer;
import strew.testbed.Backend;

/// Each real SDK, under the real policy layer, against a server that misbehaves.
@ParameterizedClass
@EnumSource(names = {"MINIO", "FAKE_GCS", "AZURITE"})
@Tag("slow")
class FaultsTest {
    private static final String ETAG = "ETag: \"1\"";
    private static final String RANGE = "Content-Range: bytes 2-5/10";
    private static final Answer GOOD = answer(206, "2345", ETAG, RANGE);
    private static final BlobContent CONTENT = BlobContent.of(new byte[10]);

    @Parameter
    Backend dialect;

    private ScriptedServer server;
    private CloudSpec spec;
    private Cloud cloud;

    @BeforeEach
    void open() throws IOException {
        server = new ScriptedServer();
        spec = Specs.of(dialect, server.endpoint() + (dialect == Backend.AZURITE ? "/testbed" : ""), "shares", "");
        cloud = Clouds.open(spec, CloudLimits.DEFAULT);
    }

    @AfterEach
    void close() throws IOException {
        cloud.close();
        server.close();
    }

    @Test
    void retriesResetsShortBodiesAndServerErrors() throws Exception {
        server.play(claiming(4, 206, "23", ETAG, RANGE), error(500, "InternalError"), reset(), GOOD);
        assertThat(read(cloud)).isEqualTo("2345");
        assertThat(server.requests()).isEqualTo(4);
    }

    @Test
    void theSdkNeverRetriesByItself() {
        server.play(error(500, "InternalError"));
        assertEveryCallIsTransient();
        assertThat(server.requests()).isEqualTo(5);
    }

    @Test
    void outlastsMoreThrottlingThanFaults() throws Exception {
        Answer slowDown = switch (dialect) {
            case MINIO, SEAWEEDFS -> error(400, "RequestRateLimitExceeded");
            case FAKE_GCS -> error(403, "rateLimitExceeded");
            case AZURITE -> error(503, "ServerBusy");
        };
        server.play(slowDown, slowDown, slowDown, slowDown, GOOD);
        assertThat(read(cloud)).isEqualTo("2345");
    }

    @Test
    void givesUpAtOnceWhenRetryAfterIsPastTheDeadline() {
        for (String time : List.of("3600", "Fri, 01 Jan 2100 00:00:00 GMT")) {
            server.play(answer(429, "", "Retry-After: " + time), GOOD);
            assertFails(TRANSIENT, () -> read(cloud));
            assertThat(server.requests()).isEqualTo(1);
        }
    }

    @Test
    void doesNotRetryARefusalOrAFullCloud() {
        server.play(error(403, "AccessDenied"), answer(507, ""), GOOD);
        assertFails(REFUSED, () -> read(cloud));
        assertFails(FULL, () -> cloud.put("pack", CONTENT));
    }

    @Test
    void takesTheRightBytesWhenTheRangeIsIgnored() throws Exception {
        server.play(answer(200, "0123456789", ETAG));
        assertThat(read(cloud)).isEqualTo("2345");
        assertFails(WRONG_LENGTH, () -> cloud.get("pack", 8, 4));
    }

    @Test
    void rejectsAnotherRangeThanItAskedFor() {
        for (Answer wrong : List.of(
                answer(206, "0123", ETAG, "Content-Range: bytes 0-3/10"),
                answer(206, "23", ETAG, "Content-Range: bytes 2-3/10"),
                answer(206, "23456", ETAG, RANGE),
                answer(206, "2345", ETAG))) {
            server.play(wrong);
            assertFails(TRANSIENT, () -> read(cloud.urgent()));
            assertFails(TRANSIENT, () -> cloud.urgent().getWhole("pack", 10));
        }
    }

    @Test
    void dropsAnEndlessBlobWithoutReadingIt() throws Exception {
        server.play(server.hangAfter(claiming(1L << 40, 200, "01", ETAG)));
        assertFails(WRONG_LENGTH, () -> cloud.getWhole("pack", 10));
        assertThat(server.hungUp.tryAcquire(30, SECONDS)).isTrue();
    }

    @Test
    void neverTakesAProxyForTheProvider() {
        for (Answer page : List.of(
                answer(404, "<html><body>Not Found</body></html>", "Content-Type: text/html"),
                answer(404, ""),
                answer(302, "", "Location: " + server.endpoint() + "/sign-in"))) {
            server.play(page);
            assertEveryCallIsTransient();
        }
        for (Answer page : List.of(answer(200, "<html><body>Sign in</body></html>"), answer(200, ""))) {
            server.play(page);
            assertFails(TRANSIENT, () -> cloud.urgent().put("pack", CONTENT));
            assertFails(TRANSIENT, () -> cloud.urgent().getWhole("pack", 100));
            assertFails(TRANSIENT, () -> cloud.urgent().list("", null));
        }
    }

    @Test
    void cutsOffAHangAndTriesAgain() throws Exception {
        server.play(GOOD);
        read(cloud); // Loads the SDK's classes, which could pass for a stall.
        try (Cloud hasty =
                Clouds.open(spec, CloudLimits.DEFAULT.withTimeouts(Duration.ofMillis(500), Duration.ofMinutes(1)))) {
            server.play(server.hangAfter(claiming(4, 206, "23", ETAG, RANGE)), GOOD);
            assertThat(read(hasty)).isEqualTo("2345");
            assertThat(server.hungUp.tryAcquire(30, SECONDS)).isTrue();
        }
    }

    @Test
    void anInterruptEndsTheCallAndClosesItsConnection() throws Exception {
        // Many rounds, since it matters where in the SDK the interrupt lands.
        for (int round = 0; round < 200; round++) {
            server.play(server.hangAfter(round == 0 ? _ -> {} : claiming(4, 206, "23", ETAG, RANGE)));
            FutureTask<Void> call = new FutureTask<>(() -> assertFails(CANCELLED, () -> read(cloud)), null);
            Thread caller = Thread.startVirtualThread(call);
            server.hanging.acquire();
            LockSupport.parkNanos(round * 5_000L);
            caller.interrupt();
            call.get();
            assertThat(server.hungUp.tryAcquire(30, SECONDS)).isTrue();
        }
    }

    @Test
    void aServersTextCannotForgeALogLine() {
        server.play(error(400, "Odd\tCode?sig=secret"));
        assertThatThrownBy(() -> read(cloud))
                .hasMessageStartingWith("cannot read pack in " + spec)
                .hasMessageNotContainingAny("\t", "secret");
    }

    private void assertEveryCallIsTransient() {
        assertFails(TRANSIENT, () -> cloud.urgent().put("pack", CONTENT));
        assertFails(TRANSIENT, () -> read(cloud.urgent()));
        assertFails(TRANSIENT, () -> cloud.urgent().getWhole("pack", 10));
        assertFails(TRANSIENT, () -> cloud.urgent().list("", null));
        assertFails(TRANSIENT, () -> cloud.urgent().delete("pack"));
    }

    private static String read(Cloud cloud) throws IOException {
        return new String(cloud.get("pack", 2, 4), ISO_8859_1);
    }

    private Answer error(int status, String code) {
        if (dialect == Backend.FAKE_GCS) {
            String json = "{\"error\": {\"code\": %d, \"errors\": [{\"reason\": \"%s\"}]}}".formatted(status, code);
            return answer(status, json, "Content-Type: application/json");
        }
        return answer(status, "<Error><Code>" + code + "</Code></Error>", "x-ms-error-code: " + code);
    }
}
