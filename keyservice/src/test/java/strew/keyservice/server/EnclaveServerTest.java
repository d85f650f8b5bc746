package strew.keyservice.server;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.keyservice.Refusals.assertRefused;
import static strew.keyservice.RefusedException.Reason.OVER_RATE;
import static strew.keyservice.RefusedException.Reason.REVOKED;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.keyservice.KeySource;
import strew.keyservice.Link;
import strew.keyservice.Logged;
import strew.keyservice.Rate;
import strew.keyservice.enclave.Enclave;
import strew.keyservice.enclave.EnclaveBuild;
import strew.keyservice.enclave.EnclaveKeySource;
import strew.keyservice.enclave.Expectation;
import strew.keyservice.enclave.Mode;
import strew.keyservice.enclave.Provision;
import strew.keyservice.remote.TlsLink;
import strew.keyservice.wire.Identity;

/// The real enclave behind a key server.
class EnclaveServerTest {
    private final Logged log = new Logged();
    private final byte[] requests = random(5000 * 32);

    @TempDir
    private Path folder;

    @BeforeEach
    void requireEnclave() throws IOException {
        EnclaveBuild.require(Mode.PLAIN);
    }

    @AfterEach
    void stop() {
        log.close();
    }

    @Test
    void givesTheKeysOfAnEnclaveInProcessAcrossARevocationAndARestart() throws Exception {
        byte[] expected;
        try (Enclave local = enclave("local", Rate.DEFAULT)) {
            expected = source(local.link("here")).keys(requests);
        }
        try (Enclave enclave = enclave("server", Rate.DEFAULT);
                Site site = site(enclave);
                KeySource office = source(new TlsLink(site.address(), site.enrol("office")));
                KeySource home = source(new TlsLink(site.address(), site.enrol("home")))) {
            assertThat(office.keys(requests)).isEqualTo(expected);
            assertThat(home.keys(requests)).isEqualTo(expected);

            site.roster.revoke("office");
            assertRefused(REVOKED, () -> office.keys(requests));
            assertThat(home.keys(requests)).isEqualTo(expected);
            try (KeySource renewed = source(new TlsLink(site.address(), site.enrol("office")))) {
                assertThat(renewed.keys(requests)).isEqualTo(expected);
            }

            try (Enclave restarted = enclave("server", Rate.DEFAULT)) {
                site.service = restarted;
                site.start();
                // A link checks a connection only after this long a rest.
                Thread.sleep(100);
                assertThat(home.keys(requests)).isEqualTo(expected);
                assertRefused(REVOKED, () -> office.keys(requests));
            }
        }
    }

    @Test
    void itsRefusalsCrossTheWire() throws IOException {
        try (Enclave enclave = enclave("server", new Rate(1, 4096));
                Site site = site(enclave);
                KeySource office = source(new TlsLink(site.address(), site.enrol("office")))) {
            assertRefused(OVER_RATE, () -> office.keys(requests)).contains("office");
        }
    }

    private Enclave enclave(String name, Rate rate) throws IOException {
        return Enclave.start(Mode.PLAIN, folder.resolve(name), random(32), rate, true);
    }

    private Site site(Enclave enclave) throws IOException {
        var site = new Site(Identity.random(), Files.createDirectory(folder.resolve("gateways")), enclave);
        site.start();
        return site;
    }

    private static KeySource source(Link link) {
        return new EnclaveKeySource(link, Provision.half(new byte[32]), Expectation.unattested(Mode.PLAIN));
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }
}
