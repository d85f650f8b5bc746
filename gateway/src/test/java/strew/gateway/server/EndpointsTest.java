package strew.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InternetDomainName;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.gateway.tls.HostNames;

class EndpointsTest {
    @ParameterizedTest
    @CsvSource({
        "0.0.0.0,   a.test 127.0.0.1,        ,        127.0.0.1,",
        "127.0.0.1, a.test localhost,        ,        localhost,",
        "::1,       localhost [::1],         ,        [::1],",
        "192.0.2.1, localhost *.b.test a.test, ,      a.test,",
        "0.0.0.0,   a.test *.test *.s3.test, s3.test, s3.test,",
        "0.0.0.0,   s3.test,                 s3.test, s3.test,   lacks *.s3.test",
        "127.0.0.1, a.test,                  ,        a.test,    make that name lead there",
        "0.0.0.0,   *.a.test,                ,        127.0.0.1, does not name 127.0.0.1"
    })
    void clientsAreGivenAHostThatTheCertificateNames(
            String listen, String names, String domain, String host, String warning) {
        var endpoints = new Endpoints(
                new HostNames(List.of(names.split(" ", -1))),
                domain == null ? List.of() : List.of(InternetDomainName.from(domain)));
        var address = new InetSocketAddress(InetAddress.ofLiteral(listen), 9000);
        assertThat(endpoints.advertised(address)).hasToString("https://" + host + ":9000");
        if (warning == null) {
            assertThat(endpoints.warnings(address)).isEmpty();
        } else {
            assertThat(endpoints.warnings(address)).singleElement().asString().contains(warning);
        }
    }
}
