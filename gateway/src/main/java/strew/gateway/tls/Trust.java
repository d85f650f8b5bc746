package strew.gateway.tls;

import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/// What a client needs before it trusts a chain.
public enum Trust {
    /// Nothing: the chain leads to an authority that Java knows.
    PUBLIC,
    /// The chain itself, which holds its root.
    OWN_FILE,
    /// The certificate of an authority that is not in the chain.
    OTHER_FILE;

    /// Makes no network request, so revocation is not checked.
    public static Trust of(List<X509Certificate> chain) {
        return of(chain, null);
    }

    /// @param authorities null for Java's own
    static Trust of(List<X509Certificate> chain, @Nullable KeyStore authorities) {
        try {
            var known = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            known.init(authorities);
            ((X509TrustManager) known.getTrustManagers()[0])
                    .checkServerTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
            return PUBLIC;
        } catch (GeneralSecurityException _) {
            return chain.stream().anyMatch(link -> link.getIssuerX500Principal().equals(link.getSubjectX500Principal()))
                    ? OWN_FILE
                    : OTHER_FILE;
        }
    }
}
