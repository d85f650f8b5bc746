package strew.cloud.s3;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import strew.cloud.BlobContent;
import strew.cloud.CloudSpec;
import strew.cloud.net.HttpProxy;
import strew.cloud.net.Network;
import strew.cloud.net.Proxies;

/// No name is looked up, and only the test's own proxy is connected to.
class S3ProxyTest {
    @ParameterizedTest
    @ValueSource(strings = {"squid", "squid_proxy"})
    void uploadsThroughAProxyWithAPasswordWhateverItsName(String name) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        var proxy = new HttpProxy(name, server.getAddress().getPort(), "me", "secret");
        Queue<Headers> requests = new ConcurrentLinkedQueue<>();
        server.createContext("/", exchange -> {
            exchange.getRequestBody().readAllBytes();
            requests.add(exchange.getRequestHeaders());
            boolean signedIn = exchange.getRequestHeaders().containsKey(HttpProxy.AUTHORIZATION);
            exchange.getResponseHeaders().set("Proxy-Authenticate", "Basic realm=\"test\"");
            exchange.getResponseHeaders().set("ETag", "\"tag\"");
            exchange.sendResponseHeaders(signedIn ? 200 : 407, -1);
            exchange.close();
        });
        server.start();
        var network = new Network(new Proxies(Map.of()), Optional.of(proxy), Optional.empty());
        var spec = new CloudSpec.S3("bucket", "", "http://s3.cloud.test", "us-east-1", "access", "key", null);
        byte[] bytes = new byte[1000];
        try (var provider =
                new S3Provider(spec, network, false, Apache5HttpClient.builder().dnsResolver(new OneName(name)))) {
            provider.put("a", BlobContent.of(bytes), HashCode.fromBytes(new byte[16]));
        } finally {
            server.stop(0);
        }
        assertThat(requests).hasSize(1);
        assertThat(requests.element().get(HttpProxy.AUTHORIZATION))
                .containsExactly(proxy.authorization().orElseThrow());
        assertThat(requests.element().getFirst("Authorization")).doesNotContain("proxy");
    }

    @Test
    void theHeadersOfAnHttpsRequestNeverHoldThePassword() {
        List<SdkHttpRequest> sent = new ArrayList<>();
        SdkHttpClient recorder = new SdkHttpClient() {
            @Override
            public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
                sent.add(request.httpRequest());
                return null;
            }

            @Override
            public void close() {}
        };
        SdkHttpRequest get = SdkHttpRequest.builder()
                .method(SdkHttpMethod.GET)
                .uri(URI.create("https://s3.cloud.test/a"))
                .build();
        new ProxySignIn(recorder, new HttpProxy("squid_proxy", 3128, "me", "secret"))
                .prepareRequest(HttpExecuteRequest.builder().request(get).build());
        assertThat(sent.getFirst().headers()).isEmpty();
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
