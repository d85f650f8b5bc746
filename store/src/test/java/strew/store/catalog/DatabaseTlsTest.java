package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.StoreException;
import strew.store.catalog.postgres.Database;
import strew.store.config.DatabaseConfig;
import strew.testbed.Postgres;

/// A database that is named as if it were on another machine.
@Tag("servers")
public class DatabaseTlsTest {
    private static final String HOST = "db.test";

    private String direct = "";
    private int port;

    /// Gives the driver a socket that is already connected to loopback, so that it looks no name up.
    public static final class ToLoopback extends SocketFactory {
        private final int port;

        public ToLoopback(String port) {
            this.port = Integer.parseInt(port);
        }

        @Override
        public Socket createSocket() throws IOException {
            return new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
        }

        @Override
        public Socket createSocket(String host, int ignored) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(String host, int ignored, InetAddress from, int fromPort) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(InetAddress host, int ignored) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(InetAddress host, int ignored, InetAddress from, int fromPort) throws IOException {
            return createSocket();
        }
    }

    @Test
    void offLoopbackTheCertificateIsVerifiedUnlessTheUrlChoosesOtherwise(@TempDir Path directory) throws Exception {
        try (Postgres server = Postgres.start(directory)) {
            direct = server.newDatabase();
            port = server.port();

            assertRefused(HOST, "", "does not support SSL");
            assertRefused("localhost.test", "", "does not support SSL");
            assertRefused("127.0.0.1:" + port + "," + HOST, "", "does not support SSL");
            assertConnects(HOST, "&sslmode=disable");
            for (String loopback : new String[] {"127.0.0.1", "localhost", "[::1]"}) {
                assertConnects(loopback, "");
            }

            Path certificate = server.useTls(HOST);
            assertRefused(HOST, "", "certification path");
            assertRefused("other.test", "&sslrootcert=" + certificate, "could not be verified");
            assertRefused(HOST, "&sslrootcert=" + directory.resolve("absent"), "absent");
            assertConnects(HOST, "&sslrootcert=" + certificate);
            assertConnects(HOST, "&sslmode=require");

            SSLContext usual = SSLContext.getDefault();
            SSLContext.setDefault(trusting(certificate));
            try {
                assertConnects(HOST, "");
                assertConnects(HOST, "&sslmode=verify-full");
                assertConnects(HOST, "&ssl=true");
                assertRefused("other.test", "", "could not be verified");
            } finally {
                SSLContext.setDefault(usual);
            }
        }
    }

    private void assertConnects(String host, String parameters) {
        assertThat(database(host, parameters).has("pg_class")).isTrue();
    }

    private void assertRefused(String host, String parameters, String why) {
        assertThatThrownBy(() -> database(host, parameters).has("pg_class"))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll(why, "sslrootcert=FILE", "sslmode=disable");
    }

    private Database database(String host, String parameters) {
        String url = direct.replace("127.0.0.1", host)
                + "&socketFactory=%s&socketFactoryArg=%d".formatted(ToLoopback.class.getName(), port);
        return new Database(new DatabaseConfig(url + parameters, null, DatabaseConfig.FEWEST_CONNECTIONS));
    }

    private static SSLContext trusting(Path certificate) throws Exception {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        authorities.load(null, null);
        try (InputStream in = Files.newInputStream(certificate)) {
            authorities.setCertificateEntry(
                    HOST, CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
