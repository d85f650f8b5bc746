package strew.gateway.s3.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.gateway.s3.Signing;
import strew.gateway.s3.error.S3Error;

class RouterTest {
    private static Operation route(String method, String target, HttpHeaders headers) {
        return Router.route(new S3Request(method, target, headers));
    }

    @Property(seed = "8", tries = 300)
    void anUnknownSubresourceIsNeverAPlainOperation(
            @ForAll @StringLength(max = 12) @Chars({'a', 'Z', '-', '1'}) String name) {
        for (String method : List.of("PUT", "DELETE", "POST", "GET")) {
            for (String path : List.of("/bucket", "/bucket/key")) {
                Signing.assertRefused(
                        S3Error.NOT_IMPLEMENTED, () -> route(method, path + "?n" + name, new DefaultHttpHeaders()));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "PUT,/bucket/key?tagging&acl,NOT_IMPLEMENTED",
        "DELETE,/bucket/key?retention,NOT_IMPLEMENTED",
        "DELETE,/bucket?versioning,NOT_IMPLEMENTED",
        "PUT,/bucket/key?partNumber=1,NOT_IMPLEMENTED",
        "DELETE,/bucket?uploadId=1,NOT_IMPLEMENTED",
        "DELETE,/bucket/key?versionId=3,INVALID_ARGUMENT",
        "PUT,/bucket/key?versionId=null,NOT_IMPLEMENTED",
        "GET,/?list-type=2&prefix=a,NOT_IMPLEMENTED",
        "GET,/?delimiter=%2F,NOT_IMPLEMENTED",
        "GET,/?encoding-type=url,NOT_IMPLEMENTED",
        "PUT,/bucket?website,NOT_IMPLEMENTED",
        "PUT,/bucket/key?x-amz-storage-class=GLACIER,NOT_IMPLEMENTED",
        "PUT,/bucket/key?uploadId=,INVALID_ARGUMENT",
        "PUT,/bucket/key?uploadId=1&partNumber=10001,INVALID_ARGUMENT",
        "PUT,/bucket/key?x-amz-meta-a=%0D%0Ab,INVALID_ARGUMENT",
        "GET,/bucket/%FF,INVALID_URI",
        "GET,/bucket/%4,INVALID_URI",
        "PUT,/Bucket,INVALID_BUCKET_NAME",
        "PUT,/10.0.0.1,INVALID_BUCKET_NAME",
        "PUT,//key,INVALID_BUCKET_NAME",
        "PATCH,/bucket/key,METHOD_NOT_ALLOWED"
    })
    void refuses(String method, String target, S3Error error) {
        Signing.assertRefused(error, () -> route(method, target, new DefaultHttpHeaders()));
    }

    @ParameterizedTest
    @CsvSource({
        "x-amz-object-lock-retention-days,1",
        "x-amz-write-offset-bytes,0",
        "x-amz-storage-class,GLACIER",
        "Content-Range,bytes 0-1/9",
        "x-amz-copy-source-range,bytes=0-1"
    })
    void refusesAPromiseThatItCannotKeep(String name, String value) {
        Signing.assertRefused(
                S3Error.NOT_IMPLEMENTED, () -> route("PUT", "/bucket/key", new DefaultHttpHeaders().add(name, value)));
    }

    @Test
    void keepsKeysExactlyAndAllowsHarmlessExtras() {
        HttpHeaders headers =
                new DefaultHttpHeaders().add("x-amz-acl", "private").add("x-amz-storage-class", "STANDARD");
        assertThat(route("PUT", "/bucket//a/../b+c;d%20?x-id=PutObject", headers))
                .isEqualTo(new Operation.PutObject(new ObjectName("bucket", "/a/../b+c;d ")));
        assertThat(route("PUT", "/bucket/a", headers.add("x-amz-copy-source", "/other/b%3Fc?versionId=null")))
                .isEqualTo(new Operation.CopyObject(
                        new ObjectName("bucket", "a"), new ObjectName("other", "b?c", "null")));
        Signing.assertRefused(
                S3Error.KEY_TOO_LONG_ERROR, () -> route("PUT", "/bucket/" + "%C3%A9".repeat(513), headers));
    }
}
