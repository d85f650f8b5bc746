package strew.gateway.server;

import com.google.common.net.InetAddresses;
import com.google.common.net.InternetDomainName;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.tls.HostNames;

/// The URLs of a server's ports.
///
/// @param certified the names in its certificate, or null for plain HTTP
record Endpoints(@Nullable HostNames certified, List<InternetDomainName> domains) {
    /// Where a client on this machine reaches the port, with no name to look up.
    URI direct(InetSocketAddress address) {
        InetAddress host = address.getAddress();
        // Java's wildcard socket takes IPv4 too, whichever form it was asked in.
        return url(host.isAnyLocalAddress() ? "127.0.0.1" : InetAddresses.toUriString(host), address);
    }

    /// What to give a client, which over TLS takes only a host that the certificate names.
    URI advertised(InetSocketAddress address) {
        URI direct = direct(address);
        if (certified == null) {
            return direct;
        }
        List<String> hosts = new ArrayList<>(List.of(direct.getHost()));
        if (direct.getHost().equals("127.0.0.1")) {
            hosts.add("localhost");
        }
        domains.forEach(domain -> hosts.add(domain.toString()));
        // The loopback names are skipped, since they would lead to another address than the one listened on.
        certified.exact().stream()
                .filter(host -> !host.equals("localhost") && !host.equals("127.0.0.1") && !host.equals("[::1]"))
                .forEach(hosts::add);
        return hosts.stream()
                .filter(certified::covers)
                .findFirst()
                .map(host -> url(host, address))
                .orElse(direct);
    }

    /// Warnings about what would keep a client from using the advertised URL.
    List<String> warnings(InetSocketAddress address) {
        List<String> warnings = new ArrayList<>();
        if (certified == null) {
            return warnings;
        }
        String host = advertised(address).getHost();
        String own = direct(address).getHost();
        if (!certified.covers(host)) {
            warnings.add("The certificate does not name %s. Clients must use a host that it does: it has %s."
                    .formatted(host, certified.names().isEmpty() ? "no subjectAltName" : certified.names()));
        } else if (address.getAddress().isLoopbackAddress() && !host.equals(own) && !host.equals("localhost")) {
            warnings.add(
                    "Only %s is listened on, and the certificate is for %s: make that name lead there, or use --listen."
                            .formatted(own, host));
        }
        domains.stream()
                .filter(domain -> !certified.names().contains("*." + domain))
                .forEach(domain ->
                        warnings.add("The certificate lacks *.%s, so clients may refuse a bucket in the host name."
                                .formatted(domain)));
        return warnings;
    }

    private URI url(String host, InetSocketAddress address) {
        return URI.create((certified == null ? "http://" : "https://") + host + ":" + address.getPort());
    }
}
