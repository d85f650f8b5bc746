package strew.cloud.net;

import static strew.cloud.CloudException.Kind.REFUSED;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudException;
import strew.cloud.CloudSpec;

/// How one cloud's requests leave this machine.
///
/// @param proxies for any host, such as the provider's sign-in
/// @param proxy the one for the cloud's endpoint
/// @param tls present if the cloud has a `ca_file`
public record Network(Proxies proxies, Optional<HttpProxy> proxy, Optional<SSLContext> tls) {
    /// Reads the `ca_file`, and makes no request.
    ///
    /// @throws CloudException if the `ca_file` or the proxy's variable is unusable
    public static Network of(CloudSpec.Remote spec, Proxies proxies) throws CloudException {
        try {
            return new Network(proxies, proxies.forUrl(URI.create(spec.url())), tls(spec.caFile()));
        } catch (IllegalArgumentException e) {
            throw new CloudException(REFUSED, String.valueOf(e.getMessage()));
        }
    }

    private static Optional<SSLContext> tls(@Nullable Path file) throws CloudException {
        if (file == null) {
            return Optional.empty();
        }
        CaFile authorities = CaFile.read(file);
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, authorities.trustManagers(), null);
            return Optional.of(context);
        } catch (GeneralSecurityException | IOException e) {
            throw new CloudException(REFUSED, "ca_file " + file + " cannot be used: " + e.getMessage(), e);
        }
    }
}
