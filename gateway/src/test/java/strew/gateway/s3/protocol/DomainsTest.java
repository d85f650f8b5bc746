package strew.gateway.s3.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InternetDomainName;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.s3.Signing;
import strew.gateway.s3.error.S3Error;

class DomainsTest {
    private static final Domains DOMAINS = new Domains(
            Stream.of("home.test", "S3.home.test").map(InternetDomainName::from).toList());

    @ParameterizedTest
    @CsvSource({
        "photos.home.test,photos",
        "Photos.S3.Home.Test.:9000,photos",
        "my.photos.s3.home.test,my.photos",
        "s3.home.test:9000,",
        "home.test,",
        "myhome.test,",
        "photos.home.test.other,",
        "[::1]:9000,",
        "'',"
    })
    void theLongestDomainDecides(String host, String bucket) {
        assertThat(DOMAINS.bucketIn(host)).isEqualTo(bucket);
    }

    @ParameterizedTest
    @ValueSource(strings = {".home.test", "photos/secret.home.test", "one.home.test,two.home.test"})
    void aHostCannotSmuggleInAKey(String host) {
        Signing.assertRefused(S3Error.INVALID_BUCKET_NAME, () -> DOMAINS.bucketIn(host));
    }
}
