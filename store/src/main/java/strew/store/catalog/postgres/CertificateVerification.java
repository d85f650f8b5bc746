package strew.store.catalog.postgres;

import com.google.common.net.InetAddresses;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import java.util.stream.Stream;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.ssl.DefaultJavaSSLFactory;

/// Has the driver verify a database's certificate, which by itself it does not. Whoever could alter the connection
/// could give themselves any access.
final class CertificateVerification {
    static final String ADVICE = ". Off loopback, strew verifies the database's certificate. In the url in [catalog],"
            + " name the host as the certificate does, and add &sslrootcert=FILE for a private authority. On a network"
            + " that you trust, &sslmode=disable does without TLS.";

    private static final String FULL = "verify-full";

    private CertificateVerification() {}

    /// @param chosen the URL's parameters, which win
    static void apply(PGSimpleDataSource source, Properties chosen) {
        String mode = PGProperty.SSL_MODE.getOrNull(chosen);
        String ssl = PGProperty.SSL.getOrNull(chosen);
        if (mode == null
                && ssl == null
                && !Stream.of(source.getServerNames()).allMatch(CertificateVerification::isLoopback)) {
            mode = FULL;
        } else if (mode == null && ssl != null && (ssl.isEmpty() || Boolean.parseBoolean(ssl))) {
            mode = FULL; // As the driver reads it.
        }
        if (FULL.equalsIgnoreCase(mode)) {
            source.setSslMode(FULL);
            if (!usesDriversFiles(chosen)) {
                source.setSslfactory(DefaultJavaSSLFactory.class.getName());
            }
        }
    }

    /// By its name alone, since a resolver's answer may be forged.
    private static boolean isLoopback(String host) {
        return host.isEmpty()
                || host.equalsIgnoreCase("localhost")
                || (InetAddresses.isUriInetAddress(host)
                        && InetAddresses.forUriString(host).isLoopbackAddress());
    }

    /// The driver takes its authority and the client's certificate from files, and never from the system's trust store.
    private static boolean usesDriversFiles(Properties chosen) {
        Path usual = Path.of(System.getProperty("user.home"), ".postgresql");
        return Stream.of(PGProperty.SSL_FACTORY, PGProperty.SSL_ROOT_CERT, PGProperty.SSL_CERT, PGProperty.SSL_KEY)
                        .anyMatch(property -> property.getOrNull(chosen) != null)
                || Stream.of("root.crt", "postgresql.crt").map(usual::resolve).anyMatch(Files::exists);
    }

    /// The driver gives these failures no state of their own.
    static boolean failed(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        return String.valueOf(failure.getSQLState()).startsWith("08")
                && (message.contains("SSL") || message.contains("hostnameverifier"));
    }
}
