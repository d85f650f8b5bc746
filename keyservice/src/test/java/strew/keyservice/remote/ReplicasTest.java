package strew.keyservice.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.keyservice.Eventually.await;
import static strew.keyservice.Refusals.assertRefused;
import static strew.keyservice.RefusedException.Reason.MISMATCH;
import static strew.keyservice.RefusedException.Reason.OVER_RATE;
import static strew.keyservice.RefusedException.Reason.REVOKED;
import static strew.keyservice.RefusedException.Reason.UNAVAILABLE;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.keyservice.KeySource;
import strew.keyservice.Logged;
import strew.keyservice.Rate;
import strew.keyservice.RefusedException;
import strew.keyservice.RefusedException.Reason;
import strew.keyservice.oprf.OprfKeySource;
import strew.keyservice.oprf.OprfService;
import strew.keyservice.remote.Replicas.Named;
import strew.keyservice.remote.Replicas.State;
import strew.keyservice.remote.Replicas.Timing;
import strew.keyservice.server.Echo;
import strew.keyservice.server.Site;
import strew.keyservice.wire.Identity;
import strew.keyservice.wire.ServerKind;

/// Two real replicas that share an identity and a roster.
class ReplicasTest {
    private static final byte[] REQUEST = new byte[32];
    private static final Duration NEVER = Duration.ofHours(1);
    private static final Duration SHORT = Duration.ofMillis(300);
    private static final Timing PATIENT = new Timing(NEVER, NEVER, NEVER, NEVER, NEVER);
    private static final Timing HASTY = new Timing(SHORT, NEVER, NEVER, NEVER, NEVER);

    private final Logged log = new Logged();
    private final Echo first = new Echo();
    private final Echo second = new Echo();
    private final CountDownLatch thaw = new CountDownLatch(1);
    private final List<AutoCloseable> open = new ArrayList<>();
    private Site a;
    private Site b;
    private Enrolment enrolment;
    private Duration timeout = Duration.ofSeconds(30);

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        a = new Site(Identity.random(), folder, first);
        b = new Site(a.identity, folder, second);
        enrolment = a.enrol("office");
        a.start();
        b.start();
        open.addAll(List.of(log, a, b));
    }

    @AfterEach
    void stop() throws Exception {
        thaw.countDown();
        for (AutoCloseable each : open.reversed()) {
            each.close();
        }
    }

    @Test
    void failsOverAndStaysUntilThatOneFails() throws Exception {
        Duration often = Duration.ofMillis(20);
        Replicas replicas = replicas(new Timing(NEVER, NEVER, NEVER, often, NEVER), a, b);
        replicas.keys(REQUEST);
        assertThat(first.answered).hasSize(1);

        a.close();
        assertThat(replicas.keys(REQUEST)).isEqualTo(REQUEST);
        assertThat(replicas.states()).extracting(State::up).containsExactly(false, true);
        assertThat(replicas.states().getFirst().problem().orElseThrow()).contains("cannot be reached");

        a.start();
        await(() -> replicas.states().getFirst().up());
        replicas.keys(REQUEST);
        assertThat(second.answered).hasSize(2);

        b.close();
        assertThat(replicas.keys(REQUEST)).isEqualTo(REQUEST);
        assertThat(log.linesWith(a.address() + " gives no keys")).hasSize(1);
        assertThat(log.linesWith(a.address() + " is up again")).hasSize(1);
    }

    @Test
    void aFrozenReplicaIsWaitedForOnce() throws Exception {
        timeout = Duration.ofSeconds(2);
        Replicas replicas = replicas(PATIENT, a, b);
        first.fault = () -> Uninterruptibles.awaitUninterruptibly(thaw);
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<byte[]> call = () -> replicas.keys(REQUEST);
            for (Future<byte[]> caller : threads.invokeAll(Collections.nCopies(30, call))) {
                assertThat(caller.get()).isEqualTo(REQUEST);
            }
        }
        assertThat(replicas.keys(REQUEST)).isEqualTo(REQUEST);
        assertThat(first.answered).hasSizeBetween(1, TlsLink.MOST_CONNECTIONS);
        assertThat(replicas.states().getFirst().problem()).contains("The key server does not answer in time.");
    }

    @Test
    void aServerThatNeverShakesHandsIsNotAskedAgainInTheOutage() throws Exception {
        try (var frozen = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
                var link = new TlsLink(
                        HostAndPort.fromParts(a.address().getHost(), frozen.getLocalPort()),
                        enrolment,
                        Duration.ofMillis(100))) {
            var asked = new AtomicInteger();
            Replicas replicas = replicas(
                    new Timing(SHORT, NEVER, Duration.ofMillis(50), NEVER, NEVER),
                    List.of(new Named("frozen", requests -> {
                        asked.incrementAndGet();
                        return link.exchange(requests);
                    })));
            assertThatThrownBy(() -> replicas.keys(REQUEST))
                    .hasMessage("frozen: The key server does not answer in time.");
            asked.set(0);
            assertThatThrownBy(() -> replicas.keys(REQUEST))
                    .hasMessage("frozen: The key server does not answer in time.");
            assertThat(asked).hasValue(0);
        }
    }

    @Test
    void anOutageIsRetriedByOneCallAndEndsWithTheServersReturn() throws Exception {
        Replicas replicas = replicas(HASTY, a);
        first.fault = refuse(UNAVAILABLE, Integer.MAX_VALUE);
        assertRefused(UNAVAILABLE, () -> replicas.keys(REQUEST));
        first.answered.clear();
        assertRefused(UNAVAILABLE, () -> replicas.keys(REQUEST));
        assertThat(first.answered).hasSize(1);

        a.close();
        assertThatThrownBy(() -> replicas.keys(REQUEST))
                .hasMessageContainingAll(a.address() + ": ", "cannot be reached");
        first.fault = () -> {};
        a.start();
        assertThat(replicas.keys(REQUEST)).isEqualTo(REQUEST);
    }

    @Test
    void manyCallersRideOutARestart() throws Exception {
        Replicas replicas = replicas(PATIENT, a);
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Boolean>> callers = new ArrayList<>();
            for (int caller = 0; caller < 20; caller++) {
                byte[] own = new byte[32];
                own[0] = (byte) caller;
                Callable<Boolean> calls = () -> {
                    do {
                        assertThat(replicas.keys(own)).isEqualTo(own);
                    } while (thaw.getCount() > 0);
                    return true;
                };
                callers.add(threads.submit(calls));
            }
            try {
                await(() -> first.answered.size() > 40);
                a.start();
                first.answered.clear();
                await(() -> first.answered.size() > 40);
            } finally {
                thaw.countDown();
            }
            for (Future<Boolean> caller : callers) {
                caller.get();
            }
        }
    }

    @Test
    void theRateIsWaitedForWithoutFailingOver() throws Exception {
        Replicas retrying = replicas(PATIENT, a, b);
        Replicas hasty = replicas(HASTY, a, b);
        first.fault = refuse(OVER_RATE, 3);
        assertThat(retrying.keys(REQUEST)).isEqualTo(REQUEST);
        assertThat(first.answered).hasSize(4);

        first.fault = refuse(OVER_RATE, Integer.MAX_VALUE);
        assertRefused(OVER_RATE, () -> hasty.keys(REQUEST));
        assertThat(second.answered).isEmpty();
        assertThat(hasty.states()).allMatch(State::up);
    }

    @Test
    void aRevocationIsNotRetried() throws Exception {
        Replicas replicas = replicas(PATIENT, a, b);
        a.roster.revoke("office");
        assertRefused(REVOKED, () -> replicas.keys(REQUEST)).contains(a.address() + ": ", b.address() + ": ");
    }

    @Test
    void aReplicaWithAnotherOprfSecretIsCaughtAndPassedOver() throws Exception {
        byte[] wrong = new byte[32];
        wrong[0] = 1;
        var right = new OprfService(new byte[32], Rate.DEFAULT);
        a.service = new OprfService(wrong, Rate.DEFAULT);
        b.service = right;
        a.kind = ServerKind.OPRF;
        b.kind = ServerKind.OPRF;
        a.start();
        b.start();
        enrolment = b.enrol("home");
        Replicas replicas = replicas(PATIENT, a, b);
        assertThat(replicas.states().getFirst().problem().orElseThrow()).contains("another secret");

        KeySource local = new OprfKeySource(message -> right.answer("local", message), right.publicKey());
        assertThat(replicas.keys(REQUEST)).isEqualTo(local.keys(REQUEST));
        assertRefused(MISMATCH, () -> replicas(PATIENT, a).keys(REQUEST));
    }

    private static Echo.Fault refuse(Reason reason, int times) {
        var left = new AtomicInteger(times);
        return () -> {
            if (left.getAndDecrement() > 0) {
                throw new RefusedException(reason, "Not now.");
            }
        };
    }

    private Replicas replicas(Timing timing, Site... sites) throws InterruptedException {
        List<Named> sources = new ArrayList<>();
        for (Site site : sites) {
            var link = new TlsLink(site.address(), enrolment, timeout);
            open.add(link);
            sources.add(new Named(
                    site.address().toString(),
                    site.service instanceof Echo
                            ? link::exchange
                            : new OprfKeySource(link, enrolment.oprfPublicKey())));
        }
        return replicas(timing, sources);
    }

    /// Returns once the first probes are over, and leaves them out of the counts.
    private Replicas replicas(Timing timing, List<Named> sources) throws InterruptedException {
        var replicas = new Replicas(sources, timing);
        open.add(replicas);
        await(() -> replicas.states().stream()
                .noneMatch(state -> state.problem().orElse("").contains("yet")));
        first.answered.clear();
        second.answered.clear();
        return replicas;
    }
}
