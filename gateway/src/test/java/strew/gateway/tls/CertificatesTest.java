package strew.gateway.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static strew.gateway.tls.Openssl.EC_KEY;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CertificatesTest {
    private final Logger logger = Logger.getLogger(Certificates.class.getName());
    private final List<String> log = new ArrayList<>();
    private Duration later = Duration.ZERO;
    private final InstantSource clock = () -> Instant.now().plus(later);
    private Openssl files;

    @BeforeEach
    void makePair(@TempDir Path folder) throws Exception {
        files = new Openssl(folder).selfSigned(EC_KEY);
        logger.setFilter(line -> !log.add(line.getLevel() + " " + line.getMessage()));
    }

    @AfterEach
    void stopListening() {
        logger.setFilter(null);
    }

    private static void lookThrice(Certificates certificates) {
        for (int i = 0; i < 3; i++) {
            certificates.poll();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rm key                                                             | key does not exist
            rm cert; mkfifo cert                                               | cert is not a PEM file
            cp key cert                                                        | cert holds no certificate
            cp cert key                                                        | key holds no private key
            openssl x509 -in cert -outform DER -out c; mv c cert               | cert holds no certificate in PEM form
            openssl req -new -key key -subj /CN=a -out cert                    | cert holds no certificate
            head -c 200 cert >c; mv c cert                                     | cert is cut short
            sed 2s/./*/ key >k; mv k key                                       | key is cut short or damaged
            openssl pkey -in key -aes128 -passout pass:abcd -out k; mv k key   | key is encrypted
            openssl ec -in key -aes128 -passout pass:abcd -out k; mv k key     | key is encrypted
            openssl genpkey -algorithm ed25519 -out key                        | does not belong to the certificate
            openssl ecparam -name secp384r1 -genkey -out key                   | does not belong to the certificate
            openssl ecparam -name secp256k1 -genkey -out key                   | must be RSA, EC on P-256
            openssl req -x509 -newkey ed25519 -nodes -keyout k -subj /CN=a >c; cat cert >>c; mv c cert | must come first
            """)
    void aWrongFileGetsASentence(String mistake, String sentence) throws Exception {
        files.run(mistake);
        assertThatIOException().isThrownBy(() -> files.load(clock)).withMessageContaining(sentence);
    }

    @ParameterizedTest
    @CsvSource({"91,expired at", "-1,is not valid until"})
    void aCertificateMustBeValidNow(int days, String sentence) {
        later = Duration.ofDays(days);
        assertThatIOException().isThrownBy(() -> files.load(clock)).withMessageContaining(sentence);
    }

    @Test
    void aPairIsTakenOnlyOnceItIsWholeAndFits() throws Exception {
        try (Certificates certificates = files.load(clock)) {
            Path pins = files.pins(certificates);
            ServerIdentity old = certificates.current();
            files.run(EC_KEY);
            lookThrice(certificates);
            files.selfSigned("true").run("cp cert whole; head -c 300 whole >cert");
            lookThrice(certificates);
            assertThat(log)
                    .satisfiesExactly(
                            line -> assertThat(line).contains("WARNING", "does not belong"),
                            line -> assertThat(line).contains("WARNING", "cut short"));

            files.run("ln -sf whole cert");
            certificates.poll();
            assertThat(certificates.current()).isSameAs(old);
            certificates.poll();
            assertThat(certificates.current().certificate()).isNotEqualTo(old.certificate());
            assertThat(Files.readAllLines(pins))
                    .containsExactly(Pins.of(certificates.current().certificate()), Pins.of(old.certificate()));
        }
    }

    @Test
    void aRenewalDoesNotWaitForItsPinsToBeWritten() throws Exception {
        try (Certificates certificates = files.load(clock)) {
            Path pins = files.pins(certificates);
            ServerIdentity old = certificates.current();
            files.selfSigned(EC_KEY).run("rm pins; mkdir pins");
            lookThrice(certificates);
            assertThat(certificates.current()).isNotSameAs(old);
            assertThat(log).last().asString().contains("Commands will refuse");
            Files.delete(pins);
            certificates.poll();
            assertThat(pins).content().contains(Pins.of(certificates.current().certificate()));
        }
    }

    @Test
    void expiryIsAnnouncedOnceADayFromTwoWeeksBefore() throws IOException {
        try (Certificates certificates = files.load(clock)) {
            for (int hours : new int[] {75 * 24, 77 * 24, 77 * 24 + 12, 90 * 24 - 1, 90 * 24 + 1}) {
                later = Duration.ofHours(hours);
                lookThrice(certificates);
            }
            assertThat(log)
                    .map(line -> line.substring(0, line.indexOf(" at ")))
                    .containsExactly(
                            "WARNING The certificate in use expires",
                            "WARNING The certificate in use expires",
                            "SEVERE The certificate in use expired");
        }
    }

    @Test
    void aChainSaysWhatAClientMustTrustAndWhichHostsItMayUse() throws Exception {
        files.run("mv key root-key; mv cert root;" + EC_KEY + """
                ; echo subjectAltName=DNS:S3.test,DNS:*.s3.test,IP:::1,email:a@s3.test >names
                openssl req -new -key key -subj /CN=leaf |
                    openssl x509 -req -CA root -CAkey root-key -set_serial 1 -extfile names -out cert
                """);
        try (Certificates certificates = files.load(clock)) {
            assertThat(Trust.of(certificates.current().chain())).isEqualTo(Trust.OTHER_FILE);
            HostNames names = HostNames.of(certificates.current().certificate());
            assertThat(names.exact()).containsExactly("s3.test", "[::1]");
            assertThat(names.covers("a.s3.test")).isTrue();
            assertThat(names.covers("a.b.s3.test")).isFalse();
            files.run("cat root >>cert");
            lookThrice(certificates);
            assertThat(certificates.current().chain()).hasSize(2);
            assertThat(Trust.of(certificates.current().chain())).isEqualTo(Trust.OWN_FILE);

            KeyStore known = KeyStore.getInstance("JKS");
            known.load(null, null);
            known.setCertificateEntry("root", certificates.current().chain().getLast());
            assertThat(Trust.of(List.of(certificates.current().certificate()), known))
                    .isEqualTo(Trust.PUBLIC);
        }
    }
}
