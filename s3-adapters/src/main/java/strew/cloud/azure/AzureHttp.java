package strew.cloud.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.util.ConfigurationBuilder;
import com.azure.core.util.ConfigurationSource;
import com.azure.core.util.Context;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Map;
import reactor.core.publisher.Mono;
import strew.cloud.net.HttpProxy;
import strew.cloud.net.Network;
import strew.cloud.net.Proxies;

/// Azure's HTTP client, with a cloud's proxy and certificate authorities.
final class AzureHttp implements HttpClient {
    private static final ConfigurationSource NOTHING = _ -> Map.of();

    private final Proxies proxies;
    private final HttpClient client;

    AzureHttp(Network network) {
        this.proxies = network.proxies();
        var jdk = java.net.http.HttpClient.newBuilder().proxy(proxies);
        network.tls().ifPresent(jdk::sslContext);
        // Requests are timed in the policy layer.
        this.client = new JdkHttpClientBuilder(jdk)
                // Otherwise the SDK would choose a proxy of its own.
                .configuration(new ConfigurationBuilder(NOTHING, NOTHING, NOTHING).build())
                .connectionTimeout(Duration.ofSeconds(10))
                .writeTimeout(Duration.ZERO)
                .responseTimeout(Duration.ZERO)
                .readTimeout(Duration.ZERO)
                .build();
    }

    @Override
    public Mono<HttpResponse> send(HttpRequest request) {
        return send(request, Context.NONE);
    }

    @Override
    public Mono<HttpResponse> send(HttpRequest request, Context context) {
        return client.send(forProxy(request), context);
    }

    @Override
    public HttpResponse sendSync(HttpRequest request, Context context) {
        return client.sendSync(forProxy(request), context);
    }

    /// Java's client gives this header to the proxy alone. With an `Authenticator`, it would take over Azure's 401s
    /// too.
    private HttpRequest forProxy(HttpRequest request) {
        URL url = request.getUrl();
        proxies.forUrl(URI.create(url.getProtocol() + "://" + url.getAuthority()))
                .flatMap(HttpProxy::authorization)
                .ifPresent(value -> request.setHeader(HttpHeaderName.PROXY_AUTHORIZATION, value));
        return request;
    }
}
