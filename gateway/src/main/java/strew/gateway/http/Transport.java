package strew.gateway.http;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.tls.Certificates;

/// How clients reach a server.
///
/// @param certificates null for plain HTTP
/// @param trustedProxies the peers whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed
public record Transport(@Nullable Certificates certificates, List<IpRange> trustedProxies) {
    public static final Transport PLAIN = new Transport(null, List.of());
}
