package strew.cloud.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Nothing here is looked up or connected to.
class ProxiesTest {
    private static final URI CLOUD = URI.create("https://s3.cloud.test");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://s3.cloud.test      | ''                     | secure.test:3128
            http://nas.test:9000       | ''                     | plain.test:80
            https://s3.cloud.test      | *                      | direct
            https://s3.cloud.test      | a.test, CLOUD.test     | direct
            https://s3.cloud.test      | .cloud.test            | direct
            https://s3.cloud.test      | *.cloud.test:443       | direct
            https://s3.cloud.test      | cloud.test:9000        | secure.test:3128
            https://s3.cloud.test      | loud.test,[,a:b,x/y,.  | secure.test:3128
            http://192.0.2.130         | 192.0.2.128/25         | direct
            http://192.0.2.127         | 192.0.2.128/25,2.127   | plain.test:80
            http://[2001:db8::1]:9000  | 2001:db8::/32          | direct
            http://[2001:db8::1]:9000  | 2001:db8::1            | direct
            http://localhost:9000      | ''                     | direct
            http://[fe80::1]           | ''                     | direct
            """)
    void choosesByTheSchemeAndTheExceptions(String url, String exceptions, String expected) {
        var proxies = new Proxies(
                Map.of("HTTPS_PROXY", "http://secure.test:3128/", "http_proxy", "plain.test", "NO_PROXY", exceptions));
        assertThat(proxies.forUrl(URI.create(url)).map(HttpProxy::toString).orElse("direct"))
                .isEqualTo(expected);
    }

    @Test
    void theVariableForPlainHttpLeavesHttpsAlone() {
        assertThat(new Proxies(Map.of("HTTP_PROXY", "http://plain.test")).forUrl(CLOUD))
                .isEmpty();
    }

    @Test
    void aProxysNameMayHaveUnderscores() {
        assertThat(new Proxies(Map.of("HTTPS_PROXY", "http://squid_proxy:3128")).forUrl(CLOUD))
                .hasValue(new HttpProxy("squid_proxy", 3128, null, ""));
        assertThat(new Proxies(Map.of("HTTPS_PROXY", "m_e:a_%40@_a.b_.test")).forUrl(CLOUD))
                .hasValue(new HttpProxy("_a.b_.test", 80, "m_e", "a_@"));
    }

    @Test
    void decodesAPassword() {
        assertThat(new Proxies(Map.of("HTTPS_PROXY", "http://me:a+b%40:c@proxy.test:1")).forUrl(CLOUD))
                .hasValue(new HttpProxy("proxy.test", 1, "me", "a+b@:c"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "socks5://me:hunter2@proxy.test",
                "https://proxy.test",
                "http://me:hunter2 @proxy.test",
                "http://me:12/hunter2@proxy.test",
                "http://me:hunter2@squid_proxy:x",
                "proxy.test:99999"
            })
    void refusesAProxyThatItCannotUseWithoutQuotingIt(String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Proxies(Map.of("https_proxy", value)).forUrl(CLOUD))
                .withMessageContaining("HTTPS_PROXY")
                .withMessageNotContaining("hunter2");
    }
}
