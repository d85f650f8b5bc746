package strew.cloud.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Chooses each request's proxy by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, or else by Java's own properties. Left
/// alone, every SDK would read a different part of those.
public final class Proxies extends ProxySelector {
    private static final String DISABLED_SCHEMES = "jdk.http.auth.tunneling.disabledSchemes";
    private static final String GOOGLE_METADATA = "metadata.google.internal";

    /// [URI] finds no host in a name with an underscore, which containers often have.
    private static final Pattern AUTHORITY =
            Pattern.compile("(?:(?<login>[^@]*)@)?(?<host>\\w[\\w.-]*|\\[.+\\])(?::(?<port>\\d{1,5})?)?");

    private final Map<String, String> environment;

    public Proxies(Map<String, String> environment) {
        this.environment = environment;
        // Java's client reads this property once, and by default refuses Basic authentication to a proxy for HTTPS
        // tunnels.
        if (value("https_proxy").contains("@") && System.getProperty(DISABLED_SCHEMES) == null) {
            System.setProperty(DISABLED_SCHEMES, "");
        }
    }

    public static Proxies ofThisProcess() {
        return new Proxies(System.getenv());
    }

    /// Empty for a direct connection.
    ///
    /// @throws IllegalArgumentException if the variable that applies is malformed
    public Optional<HttpProxy> forUrl(URI url) {
        String host = CharMatcher.anyOf("[]")
                .trimFrom(Strings.nullToEmpty(url.getHost()))
                .toLowerCase(Locale.ROOT);
        boolean secure = "https".equalsIgnoreCase(url.getScheme());
        int port = url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80;
        if (givesMachineCredentials(host) || NoProxy.lists(value("no_proxy"), host, port)) {
            return Optional.empty();
        }
        String variable = secure ? "https_proxy" : "http_proxy";
        if (value(variable).isEmpty()) {
            return ofJava(url);
        }
        // A proxy on another machine would reach its own loopback.
        Optional<HttpProxy> proxy = parse(value(variable));
        if (isLoopback(host)
                && proxy.filter(usable -> isLoopback(usable.host())).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(proxy.orElseThrow(() -> new IllegalArgumentException(variable.toUpperCase(Locale.ROOT)
                + " must be a URL such as http://proxy.example.com:3128, with any password percent-encoded")));
    }

    @Override
    public List<Proxy> select(URI url) {
        return List.of(forUrl(url)
                .map(proxy ->
                        new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.host(), proxy.port())))
                .orElse(Proxy.NO_PROXY));
    }

    /// There is no other proxy to try.
    @Override
    public void connectFailed(URI url, SocketAddress address, IOException failure) {}

    private String value(String variable) {
        return Stream.of(variable, variable.toUpperCase(Locale.ROOT))
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst()
                .orElse("");
    }

    private static Optional<HttpProxy> parse(String text) {
        try {
            URI url = new URI(text.contains("://") ? text : "http://" + text);
            Matcher authority = AUTHORITY.matcher(Strings.nullToEmpty(url.getRawAuthority()));
            if (!"http".equalsIgnoreCase(url.getScheme()) || !authority.matches()) {
                return Optional.empty();
            }
            String userInfo = authority.group("login");
            int port = authority.group("port") == null ? 80 : Integer.parseInt(authority.group("port"));
            // With an @ further on, what looks like a host may be the start of a password.
            if (port > 65_535 || (userInfo == null && text.contains("@"))) {
                return Optional.empty();
            }
            String[] login = Strings.nullToEmpty(userInfo).split(":", 2);
            return Optional.of(new HttpProxy(
                    authority.group("host"),
                    port,
                    Strings.emptyToNull(decode(login[0])),
                    login.length > 1 ? decode(login[1]) : ""));
        } catch (URISyntaxException _) {
            return Optional.empty(); // Its message would quote the password.
        }
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static Optional<HttpProxy> ofJava(URI url) {
        return ProxySelector.getDefault().select(url).stream()
                .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
                .map(proxy -> (InetSocketAddress) proxy.address())
                .map(address -> new HttpProxy(address.getHostString(), address.getPort(), null, ""))
                .findFirst();
    }

    /// Whether the host is a metadata service. Through a proxy, it would answer with the proxy's identity.
    private static boolean givesMachineCredentials(String host) {
        return host.equals(GOOGLE_METADATA)
                || (InetAddresses.isInetAddress(host)
                        && InetAddresses.forString(host).isLinkLocalAddress());
    }

    private static boolean isLoopback(String host) {
        String bare = CharMatcher.anyOf("[]").trimFrom(host);
        return bare.equalsIgnoreCase("localhost")
                || (InetAddresses.isInetAddress(bare)
                        && InetAddresses.forString(bare).isLoopbackAddress());
    }
}
