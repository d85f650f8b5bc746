package strew.cloud.gcs;

import com.google.api.client.http.apache.v2.ApacheHttpTransport;
import java.net.URI;
import org.apache.http.HttpRequest;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.protocol.HttpClientContext;
import org.apache.http.conn.routing.RouteInfo;
import org.apache.http.conn.ssl.SSLConnectionSocketFactory;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.impl.conn.SystemDefaultRoutePlanner;
import org.apache.http.protocol.HttpContext;
import strew.cloud.net.HttpProxy;
import strew.cloud.net.Network;
import strew.cloud.net.Proxies;

/// Gives Google's HTTP client a cloud's proxy and certificate authorities.
final class GcsHttp {
    private GcsHttp() {}

    static HttpClientBuilder builder(Network network) {
        HttpClientBuilder builder = ApacheHttpTransport.newDefaultHttpClientBuilder()
                .setRoutePlanner(new SystemDefaultRoutePlanner(network.proxies()))
                .addInterceptorLast(
                        (HttpRequest request, HttpContext context) -> signIn(network.proxies(), request, context));
        network.tls().ifPresent(tls -> builder.setSSLSocketFactory(new SSLConnectionSocketFactory(tls)));
        return builder;
    }

    private static void signIn(Proxies proxies, HttpRequest request, HttpContext untyped) {
        HttpClientContext context = HttpClientContext.adapt(untyped);
        RouteInfo route = context.getHttpRoute();
        HttpProxy proxy =
                proxies.forUrl(URI.create(route.getTargetHost().toURI())).orElse(null);
        if (proxy == null || proxy.user() == null) {
            return;
        }
        if (route.isTunnelled()) {
            var passwords = new BasicCredentialsProvider();
            passwords.setCredentials(
                    new AuthScope(route.getProxyHost()),
                    new UsernamePasswordCredentials(proxy.user(), proxy.password()));
            context.setCredentialsProvider(passwords);
        } else {
            // Sent preemptively, so that no upload has to be repeated after a 407.
            request.setHeader(HttpProxy.AUTHORIZATION, proxy.authorization().orElseThrow());
        }
    }
}
