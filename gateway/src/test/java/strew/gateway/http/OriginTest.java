package strew.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OriginTest {
    private static final List<IpRange> PROXIES =
            Stream.of("127.0.0.1", "10.0.0.0/9", "fd00::/8").map(IpRange::parse).toList();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # peer     | TLS   | X-Forwarded-For           | -Proto      | client      | secure | loopback
            127.0.0.2  | false |                           |             | 127.0.0.2   | false  | true
            ::1        | true  |                           |             | ::1         | true   | true
            127.0.0.2  | false | 192.0.2.1                 | https       | 127.0.0.2   | false  | false
            10.128.0.0 | false | 127.0.0.1                 | https       | 10.128.0.0  | false  | false
            192.0.2.1  | true  |                           | http        | 192.0.2.1   | true   | false
            127.0.0.1  | false |                           |             | 127.0.0.1   | false  | false
            127.0.0.1  | false | 127.0.0.1                 | http        | 127.0.0.1   | false  | true
            10.0.0.1   | false | 127.0.0.1                 | http        | 127.0.0.1   | false  | false
            127.0.0.1  | false | 127.0.0.1, 192.0.2.1      | HTTPS       | 192.0.2.1   | true   | false
            127.0.0.1  | false | 192.0.2.1:80,10.127.255.1 | https, http | 192.0.2.1   | false  | false
            fdff::1    | true  | [2001:db8::1]:443         | http        | 2001:db8::1 | false  | false
            fdff::1    | true  | 2001:db8::1               |             | 2001:db8::1 | true   | false
            127.0.0.1  | false | 127.0.0.1, localhost      |             |             | false  | false
            127.0.0.1  | false | 127.0.0.1,                |             |             | false  | false
            """)
    void onlyTrustedProxiesAreBelieved(
            String peer, boolean tls, String hops, String scheme, String client, boolean secure, boolean loopback) {
        var headers = new DefaultHttpHeaders();
        if (hops != null) {
            headers.add("x-forwarded-for", hops);
        }
        if (scheme != null) {
            headers.add("x-forwarded-proto", scheme);
        }
        assertThat(Origin.of(InetAddress.ofLiteral(peer), tls, headers, PROXIES))
                .isEqualTo(new Origin(client == null ? null : InetAddress.ofLiteral(client), secure, loopback));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "localhost", "10.0.0.0/33", "10.0.0.0/-1", "10.0.0.0/", "10/8", "::/129"})
    void aRangeIsAnAddressAndAFittingLength(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> IpRange.parse(text));
    }
}
