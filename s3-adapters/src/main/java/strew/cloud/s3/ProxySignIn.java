package strew.cloud.s3;

import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.utils.AttributeMap;
import strew.cloud.net.HttpProxy;

/// Sends a proxy its password preemptively, since an upload's body cannot be sent again when the proxy asks.
///
/// The header is added after signing, because the proxy removes it. An `https` request gets none: its headers go
/// through the tunnel to the provider.
record ProxySignIn(SdkHttpClient inner, HttpProxy proxy) implements SdkHttpClient {
    static SdkHttpClient.Builder<?> around(SdkHttpClient.Builder<?> inner, HttpProxy proxy) {
        return proxy.user() == null ? inner : new Factory(inner, proxy);
    }

    private record Factory(SdkHttpClient.Builder<?> inner, HttpProxy proxy) implements SdkHttpClient.Builder<Factory> {
        @Override
        public SdkHttpClient buildWithDefaults(AttributeMap defaults) {
            return new ProxySignIn(inner.buildWithDefaults(defaults), proxy);
        }
    }

    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        SdkHttpRequest signed = request.httpRequest();
        if (!signed.protocol().equals("http")) {
            return inner.prepareRequest(request);
        }
        return inner.prepareRequest(HttpExecuteRequest.builder()
                .request(signed.copy(copy -> copy.putHeader(
                        HttpProxy.AUTHORIZATION, proxy.authorization().orElseThrow())))
                .contentStreamProvider(request.contentStreamProvider().orElse(null))
                .metricCollector(request.metricCollector().orElse(null))
                .build());
    }

    @Override
    public String clientName() {
        return inner.clientName();
    }

    @Override
    public void close() {
        inner.close();
    }
}
