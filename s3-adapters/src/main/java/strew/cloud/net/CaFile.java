package strew.cloud.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static strew.cloud.CloudException.Kind.REFUSED;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudException;

/// The certificates in a cloud's `ca_file`.
public final class CaFile {
    private static final int MAX_BYTES = 512 * 1024;
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]*-----END CERTIFICATE-----");

    private final String pem;
    private final List<Certificate> certificates;

    private CaFile(String pem) throws CertificateException {
        this.pem = pem;
        this.certificates = List.copyOf(CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(ISO_8859_1))));
    }

    public static CaFile read(Path file) throws CloudException {
        String pem = CERTIFICATE
                .matcher(text(file))
                .results()
                .map(block -> block.group().replace("\r", "") + "\n")
                .collect(joining());
        if (pem.isEmpty()) {
            throw unusable(file, "holds no certificate in PEM form");
        }
        try {
            return new CaFile(pem);
        } catch (CertificateException _) {
            throw unusable(file, "holds a damaged certificate");
        }
    }

    /// The certificates alone, without any private key that the file holds beside them.
    public String pem() {
        return pem;
    }

    /// Trusts Java's authorities too, since a provider's sign-in is on a public host.
    TrustManager[] trustManagers() throws GeneralSecurityException, IOException {
        List<Certificate> all = new ArrayList<>(certificates);
        for (TrustManager usual : trusting(null)) {
            if (usual instanceof X509TrustManager x509) {
                all.addAll(List.of(x509.getAcceptedIssuers()));
            }
        }
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (int i = 0; i < all.size(); i++) {
            store.setCertificateEntry(Integer.toString(i), all.get(i));
        }
        return trusting(store);
    }

    private static TrustManager[] trusting(@Nullable KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }

    private static String text(Path file) throws CloudException {
        try {
            if (Files.isRegularFile(file) && Files.size(file) <= MAX_BYTES) {
                return Files.readString(file, ISO_8859_1);
            }
        } catch (IOException _) {
            throw unusable(file, "cannot be read");
        }
        throw unusable(file, Files.isRegularFile(file) ? "is larger than 512 KiB" : "is missing");
    }

    private static CloudException unusable(Path file, String why) {
        return new CloudException(REFUSED, "ca_file " + file + " " + why);
    }
}
