package strew.cloud.s3;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import strew.cloud.net.HttpProxy;
import strew.cloud.net.Network;
import strew.cloud.net.Proxies;

/// No name is looked up, and only the test's own proxy is connected to.
class S3ProxyTest {
    @ParameterizedTest
    @ValueSource(strings = {"squid", "squid_proxy"})
    void signsInToAProxyWhateverItsName(String name) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        var proxy = new HttpProxy(name, server.getAddress().getPort(), "me", "secret");
        server.createContext("/", exchange -> {
            String sent = exchange.getRequestHeaders().getFirst(HttpProxy.AUTHORIZATION);
            exchange.getResponseHeaders().set("Proxy-Authenticate", "Basic realm=\"test\"");
            exchange.sendResponseHeaders(proxy.authorization().orElseThrow().equals(sent) ? 204 : 407, -1);
            exchange.close();
        });
        server.start();
        var network = new Network(new Proxies(Map.of()), Optional.of(proxy), Optional.empty());
        try (SdkHttpClient client =
                S3Provider.http(network).dnsResolver(new OneName(name)).build()) {
            SdkHttpRequest get = SdkHttpRequest.builder()
                    .method(SdkHttpMethod.GET)
                    .uri(URI.create("http://s3.cloud.test/a"))
                    .build();
            HttpExecuteRequest request =
                    HttpExecuteRequest.builder().request(get).build();
            assertThat(client.prepareRequest(request).call().httpResponse().statusCode())
                    .isEqualTo(204);
        } finally {
            server.stop(0);
        }
    }

    private static final class OneName extends SystemDefaultDnsResolver {
        private final String name;

        OneName(String name) {
            this.name = name;
        }

        @Override
        public InetAddress[] resolve(String host) throws UnknownHostException {
            if (!host.equals(name)) {
                throw new UnknownHostException(host);
            }
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        }

        @Override
        public String resolveCanonicalHostname(String host) {
            return host;
        }
    }
}
