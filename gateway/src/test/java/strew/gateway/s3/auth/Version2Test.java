package strew.gateway.s3.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.gateway.s3.Signing.assertRefused;

import com.google.common.hash.Hashing;
import com.google.common.net.InternetDomainName;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.s3.Signing;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.Ceilings;
import strew.gateway.s3.protocol.Domains;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.Router;
import strew.gateway.s3.protocol.S3Request;

/// The secret key, the times and the two fixed signatures are those of the examples in AWS's guide.
class Version2Test {
    private static final String SECRET = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
    private static final String DATE = "Tue, 27 Mar 2007 19:36:42 +0000";
    private static final String EXPIRES = "1175139620";
    private static final Domains DOMAINS = new Domains(List.of(InternetDomainName.from("s3.test")));
    private static final Authenticator AUTHENTICATOR = at(Instant.parse("2007-03-27T19:40:00Z"));

    private static Authenticator at(Instant now) {
        return new Authenticator("key", SECRET, _ -> null, Clock.fixed(now, ZoneOffset.UTC));
    }

    private static S3Request request(String method, String target, String... headers) {
        var sent = new DefaultHttpHeaders();
        for (int i = 0; i < headers.length; i += 2) {
            sent.add(headers[i], headers[i + 1]);
        }
        return new S3Request(method, target, sent, DOMAINS);
    }

    private static Caller check(String method, String target, String... headers) {
        return AUTHENTICATOR.authenticate(request(method, target, headers));
    }

    private static String sign(String text) {
        return Base64.getEncoder()
                .encodeToString(Hashing.hmacSha1(SECRET.getBytes(UTF_8))
                        .hashString(text, UTF_8)
                        .asBytes());
    }

    private static String query(String signature) {
        return "AWSAccessKeyId=key&Expires=" + EXPIRES + "&Signature=" + URLEncoder.encode(signature, UTF_8);
    }

    private static String presign(String method, String signed) {
        return query(sign(method + "\n\n\n" + EXPIRES + "\n" + signed));
    }

    @ParameterizedTest
    @CsvSource({"johnsmith.s3.test:9000,/photos/puppy.jpg", "s3.test,/johnsmith/photos/puppy.jpg"})
    void acceptsTheExamplesOfAws(String host, String path) {
        assertThat(check(
                        "GET",
                        path,
                        "Host",
                        host,
                        "Date",
                        DATE,
                        "Authorization",
                        "AWS key:bWq2s1WEIj+Ydj0vQ697zp+IXMU="))
                .isEqualTo(new Caller(new Principal.Root(), null, "AWS", "REST-HEADER"));
        String link = path + "?" + query("NpgCjnDzrM+WFzoENXmpNDUsSn8=");
        assertThat(check("GET", link, "Host", host))
                .isEqualTo(new Caller(new Principal.Root(), null, "AWS", "REST-QUERY-STRING"));
        assertRefused(S3Error.SIGNATURE_DOES_NOT_MATCH, () -> check("GET", link, "Host", "other.s3.test"));
        assertRefused(
                S3Error.ACCESS_DENIED,
                () -> at(Instant.ofEpochSecond(Long.parseLong(EXPIRES)))
                        .authenticate(request("GET", link, "Host", host)));
    }

    @Test
    void aLinkMayReachAWeekAheadUnlessAnAdministratorAllowsMore() {
        S3Request link = request("GET", "/bucket/key?" + presign("GET", "/bucket/key"));
        Instant end = Instant.ofEpochSecond(Long.parseLong(EXPIRES));
        assertThat(at(end.minus(Duration.ofDays(7).plusMinutes(1))).authenticate(link))
                .isNotNull();
        Instant early = end.minus(Duration.ofDays(8));
        assertRefused(S3Error.ACCESS_DENIED, () -> at(early).authenticate(link));
        var lenient = new Authenticator(
                "key",
                SECRET,
                _ -> null,
                Clock.fixed(early, ZoneOffset.UTC),
                new Ceilings(Duration.ZERO, Duration.ofDays(8)));
        assertThat(lenient.authenticate(link)).isNotNull();
    }

    @Test
    void headersMayBeRepeatedInTheQueryAndMeanNothingToTheRouter() {
        String signature = sign("PUT\n\ntext/plain\n" + EXPIRES + "\nx-amz-meta-a:1,2\nx-amz-meta-b:é\n/bucket/a%20b");
        S3Request put = request(
                "PUT",
                "/bucket/a%20b?content-type=text%2Fplain&x-amz-meta-b=%C3%A9&" + query(signature),
                "Content-Type",
                "text/plain",
                "X-Amz-Meta-A",
                "1",
                "x-amz-meta-a",
                "2");
        assertThat(AUTHENTICATOR.authenticate(put)).isNotNull();
        assertThat(Router.route(put)).isEqualTo(new Operation.PutObject(new ObjectName("bucket", "a b")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Type", "content-type"})
    void aTypeInTheQueryCountsOnlyIfItIsTheSignedOne(String name) {
        String link = "/bucket/key?" + query(sign("PUT\n\na/b\n" + EXPIRES + "\n/bucket/key")) + "&" + name;
        for (S3Request put :
                List.of(request("PUT", link + "=a%2Fb"), request("PUT", link + "=c%2Fd", "Content-Type", "a/b"))) {
            assertThat(AUTHENTICATOR.authenticate(put)).isNotNull();
            assertThat(Router.route(put)).isInstanceOf(Operation.PutObject.class);
            assertThat(put.header("content-type")).isEqualTo("a/b");
        }
        assertRefused(S3Error.SIGNATURE_DOES_NOT_MATCH, () -> check("PUT", link + "=c%2Fd"));
        assertRefused(S3Error.SIGNATURE_DOES_NOT_MATCH, () -> check("PUT", link + "=a%2Fb", "Content-Type", "c/d"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"content-encoding", "Content-Disposition", "cache-control", "content-language"})
    void aHeaderThatIsNotSignedCannotComeInTheQuery(String name) {
        String link = "/bucket/key?" + presign("PUT", "/bucket/key") + "&" + name + "=a";
        assertRefused(S3Error.ACCESS_DENIED, () -> check("PUT", link));
        assertThat(request("PUT", link).headers()).isEmpty();
    }

    @Test
    void aPlusInASignatureNeedNotBeEncoded() {
        String link =
                "/photos/puppy.jpg?" + query("NpgCjnDzrM+WFzoENXmpNDUsSn8=").replace("%2B", "+");
        assertThat(check("GET", link, "Host", "johnsmith.s3.test")).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Wed, 28 Mar 2007 03:36:42 +0800", "Tue, 27 Mar 2007 12:36:42 PDT", "2007-03-27T19:36:42Z"})
    void aDateMayBeInAnyZone(String date) {
        assertThat(check("GET", "/", "Date", date, "Authorization", "AWS key:" + sign("GET\n\n\n" + date + "\n/")))
                .isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/bucket", "/bucket/"})
    void aListingsParametersAreNotSignedAndItsSlashIsOptional(String signed) {
        assertThat(check("GET", "/bucket?list-type=2&prefix=a&" + presign("GET", signed)))
                .isNotNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "acl",
                "tagging",
                "retention",
                "legal-hold",
                "attributes=1",
                "versionId=1",
                "uploadId=1&partNumber=1",
                "publicAccessBlock",
                "ownershipControls",
                "encryption",
                "renameObject",
                "notYetInvented=1",
                "x-amz-copy-source=bucket/secret",
                "X-Amz-Bypass-Governance-Retention=true",
                "response-content-type=a"
            })
    void nothingThatChangesTheOperationCanBeAdded(String added) {
        for (String method : List.of("GET", "PUT", "DELETE")) {
            String link = "/bucket/key?" + presign(method, "/bucket/key");
            assertThat(check(method, link)).isNotNull();
            assertRefused(
                    added.matches("renameObject|notYet.*") ? S3Error.ACCESS_DENIED : S3Error.SIGNATURE_DOES_NOT_MATCH,
                    () -> check(method, link + "&" + added));
            assertRefused(S3Error.SIGNATURE_DOES_NOT_MATCH, () -> check(method, link, "x-amz-copy-source", "a/b"));
        }
    }

    @Test
    void aSubresourceCannotBeHiddenInAnothersValue() {
        String signed = "&" + presign("GET", "/bucket/key?response-content-type=a&b&versionId=1");
        assertThat(check("GET", "/bucket/key?response-content-type=a%26b&versionId=1" + signed))
                .isNotNull();
        assertRefused(
                S3Error.ACCESS_DENIED,
                () -> check("GET", "/bucket/key?response-content-type=a%26b%26versionId%3D1" + signed));
    }

    @Test
    void besideAnAmzDateTheDateLineIsEmptyOrADate() {
        for (String line : List.of("", DATE)) {
            String header = "AWS key:" + sign("GET\n\n\n" + line + "\nx-amz-date:" + DATE + "\n/");
            assertThat(check("GET", "/", "Date", DATE, "x-amz-date", DATE, "Authorization", header))
                    .isNotNull();
        }
        String expired = "AWS key:" + sign("GET\n\n\n1\nx-amz-date:" + DATE + "\n/");
        assertRefused(
                S3Error.SIGNATURE_DOES_NOT_MATCH,
                () -> check("GET", "/", "Date", "1", "x-amz-date", DATE, "Authorization", expired));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AWS key      | Tue, 27 Mar 2007 19:36:42 GMT | INVALID_ARGUMENT
            AWS key:     | Tue, 27 Mar 2007 19:36:42 GMT | INVALID_ARGUMENT
            AWS other:a  | Tue, 27 Mar 2007 19:36:42 GMT | INVALID_ACCESS_KEY_ID
            AWS key:a    | Tue, 27 Mar 2007 19:36:42 GMT | SIGNATURE_DOES_NOT_MATCH
            AWS key:a    | Tue, 27 Mar 2007 19:20:00 GMT | REQUEST_TIME_TOO_SKEWED
            AWS key:a    | Fri, 31 Dec 9999 23:59:59 GMT | REQUEST_TIME_TOO_SKEWED
            AWS key:a    | Wed, 31 Dec 1969 23:59:59 GMT | ACCESS_DENIED
            AWS key:a    | yesterday                     | ACCESS_DENIED
            AWS key:a    | ''                            | ACCESS_DENIED
            """)
    void aBadHeaderGetsTheErrorOfAws(String header, String date, S3Error error) {
        assertRefused(error, () -> check("GET", "/", "Date", DATE, "x-amz-date", date, "Authorization", header));
    }

    @Test
    void aRequestIsSignedWhollyAndInOneWay() {
        String link = "/?" + presign("GET", "/");
        assertRefused(S3Error.ACCESS_DENIED, () -> check("GET", link.replace("AWSAccessKeyId=key", "")));
        assertRefused(S3Error.ACCESS_DENIED, () -> check("GET", link.replace(EXPIRES, "9".repeat(30))));
        assertRefused(S3Error.SIGNATURE_DOES_NOT_MATCH, () -> check("GET", link.replace(EXPIRES, "9".repeat(18))));
        assertRefused(S3Error.INVALID_ARGUMENT, () -> check("GET", link + "&X-Amz-Signature=0"));
        assertRefused(S3Error.INVALID_ARGUMENT, () -> check("GET", link, "Authorization", "AWS key:a"));
    }

    @Property(seed = "8", tries = 3000)
    void aSpoiltRequestIsRefusedOrDoesTheSame(@ForAll long seed, @ForAll boolean presigned) {
        String signed = "x-amz-meta-a:b\n/bucket/a%20b?partNumber=2&uploadId=u";
        String[] parts = {
            "/a%20b?uploadId=u&partNumber=2" + (presigned ? "&" + presign("PUT", signed) : ""),
            "bucket.s3.test",
            "b",
            DATE,
            presigned ? "" : "AWS key:" + sign("PUT\n\n\n" + DATE + "\n" + signed)
        };
        Operation intended = Router.route(admitted(parts));
        var random = new Random(seed);
        int which = random.nextInt(parts.length);
        parts[which] = Signing.spoil(parts[which], random);
        try {
            S3Request spoilt = admitted(parts);
            assertThat(Router.route(spoilt)).isEqualTo(intended);
            assertThat(spoilt.header("x-amz-meta-a")).isEqualTo("b");
        } catch (S3Exception e) {
            assertThat(e.error().status()).isBetween(400, 403);
        }
    }

    private static S3Request admitted(String[] parts) {
        S3Request request = request(
                "PUT",
                parts[0],
                "Host",
                parts[1],
                "x-amz-meta-a",
                parts[2],
                "Date",
                parts[3],
                "Authorization",
                parts[4]);
        if (AUTHENTICATOR.authenticate(request) == null) {
            throw S3Error.ACCESS_DENIED.because("It has lost its signature.");
        }
        return request;
    }
}
