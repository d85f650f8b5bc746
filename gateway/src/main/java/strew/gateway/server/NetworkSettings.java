package strew.gateway.server;

import com.google.common.net.InternetDomainName;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.gateway.http.IpRange;
import strew.gateway.tls.Certificates;

/// How clients reach a gateway.
///
/// @param tls null for plain HTTP
/// @param domains under which a bucket may be in the host name
/// @param proxies whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed
public record NetworkSettings(
        InetSocketAddress s3,
        InetSocketAddress admin,
        @Nullable TlsFiles tls,
        List<InternetDomainName> domains,
        List<IpRange> proxies) {
    /// A PEM chain and its private key, which may be in one file.
    public record TlsFiles(Path certificate, Path key) {
        Certificates read() throws IOException {
            return new Certificates(certificate, key, InstantSource.system());
        }
    }

    @Nullable
    Certificates certificates() throws IOException {
        return tls == null ? null : tls.read();
    }

    Optional<String> warning() {
        boolean loopback =
                s3.getAddress().isLoopbackAddress() && admin.getAddress().isLoopbackAddress();
        return tls != null || loopback
                ? Optional.empty()
                : Optional.of(
                        "Other machines can connect, and HTTP is not encrypted: use --tls-cert, or a trusted network.");
    }
}
