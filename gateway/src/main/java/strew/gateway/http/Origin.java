package strew.gateway.http;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Where a request comes from, as far as its socket and the trusted proxies can tell.
///
/// @param client null if a proxy gave something that is not an address
record Origin(@Nullable InetAddress client, boolean secure, boolean loopback) {
    private static final String FOR = "X-Forwarded-For";
    private static final String PROTO = "X-Forwarded-Proto";
    private static final List<String> SIGNS_OF_A_PROXY = List.of(FOR, PROTO, "Forwarded", "Via", "X-Real-IP");

    static Origin of(InetAddress peer, boolean encrypted, HttpHeaders headers, List<IpRange> proxies) {
        if (!trusted(peer, proxies)) {
            // Forwarding headers from an untrusted peer are used only to rule out loopback, which can only reduce its
            // rights.
            return new Origin(
                    peer,
                    encrypted,
                    peer.isLoopbackAddress() && SIGNS_OF_A_PROXY.stream().noneMatch(headers::contains));
        }
        // Each proxy appends its own peer. Entries before the last untrusted address could be forged by that client.
        List<String> hops = values(headers, FOR);
        InetAddress client = peer;
        for (int i = hops.size() - 1; i >= 0 && client != null && trusted(client, proxies); i--) {
            client = address(hops.get(i));
        }
        // A proxy may append to a value that the client sent, so all values must say https.
        List<String> schemes = values(headers, PROTO);
        boolean secure = schemes.isEmpty() ? encrypted : schemes.stream().allMatch("https"::equalsIgnoreCase);
        return new Origin(
                client,
                secure,
                peer.isLoopbackAddress() && !hops.isEmpty() && client != null && client.isLoopbackAddress());
    }

    private static boolean trusted(InetAddress address, List<IpRange> proxies) {
        return proxies.stream().anyMatch(network -> network.contains(address));
    }

    private static List<String> values(HttpHeaders headers, String name) {
        return headers.getAll(name).stream()
                .flatMap(Splitter.on(',').trimResults()::splitToStream)
                .toList();
    }

    /// Parses one entry of `X-Forwarded-For`, to which some proxies add the port.
    private static @Nullable InetAddress address(String hop) {
        try {
            return InetAddresses.forString(HostAndPort.fromString(hop).getHost());
        } catch (IllegalArgumentException _) {
            return null;
        }
    }
}
