package strew.gateway.s3.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.gateway.s3.Signing.assertRefused;

import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import strew.gateway.s3.Signing;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

/// The two forms were signed by botocore.
class FormTest {
    private static final Authenticator AUTHENTICATOR =
            new Authenticator(Signing.ROOT.accessKey(), Signing.ROOT.secretKey(), _ -> null, Clock.systemUTC());
    private static final Map<String, String> VERSION_2 = Map.of(
            "awsaccesskeyid",
            "test-access",
            "policy",
            "eyJjb25kaXRpb25zIjogW119",
            "signature",
            "LyhOelYkNMMC7ir/MMoanigpOI8=");
    private static final Map<String, String> VERSION_4 = Map.of(
            "x-amz-algorithm",
            "AWS4-HMAC-SHA256",
            "x-amz-credential",
            "test-access/20261226/us-east-1/s3/aws4_request",
            "x-amz-date",
            "20261226T090558Z",
            "policy",
            "eyJjb25kaXRpb25zIjogW3sieC1hbXotYWxnb3JpdGhtIjogIkFXUzQtSE1BQy1TSEEyNTYifSwgeyJ4LWFtei1j"
                    + "cmVkZW50aWFsIjogInRlc3QtYWNjZXNzLzIwMjYxMjI2L3VzLWVhc3QtMS9zMy9hd3M0X3JlcXVlc3QifSwgeyJ4"
                    + "LWFtei1kYXRlIjogIjIwMjYxMjI2VDA5MDU1OFoifV19",
            "x-amz-signature",
            "b1ecb56678f27fe63e71a0ee03f8750ca8df9289ffc337a9cbff9927163d0d9e");

    @Test
    void eitherVersionSignsThePolicy() {
        assertThat(AUTHENTICATOR.authenticateForm(VERSION_2))
                .isEqualTo(new Caller(new Principal.Root(), null, "AWS", "POST"));
        assertThat(AUTHENTICATOR.authenticateForm(VERSION_4))
                .isEqualTo(new Caller(new Principal.Root(), null, "AWS4-HMAC-SHA256", "POST"));
        assertThat(AUTHENTICATOR.authenticateForm(Map.of("key", "a"))).isNull();
    }

    @Test
    void aFormIsSignedWhollyAndInOneWay() {
        for (Map<String, String> form : List.of(VERSION_2, VERSION_4)) {
            for (String name : form.keySet()) {
                var fewer = new HashMap<>(form);
                fewer.remove(name);
                assertRefused(S3Error.INVALID_ARGUMENT, () -> AUTHENTICATOR.authenticateForm(fewer));
            }
        }
        var both = new HashMap<>(VERSION_4);
        both.putAll(VERSION_2);
        assertRefused(S3Error.INVALID_ARGUMENT, () -> AUTHENTICATOR.authenticateForm(both));
    }

    @Property(seed = "9", tries = 1000)
    void aSpoiltFieldIsRefused(@ForAll long seed, @ForAll boolean version4) {
        var random = new Random(seed);
        Map<String, String> form = version4 ? VERSION_4 : VERSION_2;
        String name = form.keySet().stream().sorted().toList().get(random.nextInt(form.size()));
        var spoilt = new HashMap<>(form);
        spoilt.put(name, Signing.spoil(form.get(name), random));
        try {
            AUTHENTICATOR.authenticateForm(spoilt);
            // The time of day is signed only as one of the policy's conditions.
            assertThat(name.equals("x-amz-date") || spoilt.equals(form)).isTrue();
        } catch (S3Exception e) {
            assertThat(e.error().status()).isBetween(400, 403);
        }
    }
}
