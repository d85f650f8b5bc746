package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import strew.gateway.http.RawClient.Reply;
import strew.gateway.s3.protocol.UriCoding;

/// Uploads to links as the JavaScript SDKs presign them.
class LinkUploadTest extends Gateway {
    private static final String EMPTY_CRC = "X-Amz-Content-Sha256=UNSIGNED-PAYLOAD&x-amz-checksum-crc32=AAAAAA%3D%3D"
            + "&x-amz-sdk-checksum-algorithm=CRC32";
    private static final String CRC_OF_HELLO = "NhCmhg==";

    @Test
    void theCrc32OfNoBytesInALinkSaysNothingOfTheBody() throws IOException {
        Reply reply = upload(link("/k?x-id=PutObject&" + EMPTY_CRC), "hello");
        assertThat(reply.headers()).containsEntry("x-amz-checksum-crc32", CRC_OF_HELLO);
        assertThat(get("k")).isEqualTo("hello");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "CRC32", "SHA256"})
    void norOfAPart(String algorithm) throws IOException {
        String id = s3.createMultipartUpload(r -> r.bucket(bucket)
                        .key("k")
                        .checksumAlgorithm(algorithm.isEmpty() ? null : ChecksumAlgorithm.valueOf(algorithm)))
                .uploadId();
        Reply part = upload(link("/k?x-id=UploadPart&partNumber=1&uploadId=" + id + "&" + EMPTY_CRC), "hello");
        assertThat(part.status()).isEqualTo(200);
        s3.completeMultipartUpload(r -> r.bucket(bucket)
                .key("k")
                .uploadId(id)
                .multipartUpload(all -> all.parts(CompletedPart.builder()
                        .partNumber(1)
                        .eTag(part.headers().get("etag"))
                        .build())));
        assertThat(get("k")).isEqualTo("hello");
    }

    @Test
    void everyOtherChecksumIsChecked() throws IOException {
        String crc32 = "x-amz-checksum-crc32";
        assertError(400, "BadDigest", upload(link("/k?" + crc32 + "=" + CRC_OF_HELLO), "other"));
        assertError(400, "BadDigest", upload(link("/k?x-amz-checksum-crc32c=AAAAAA=="), "other"));
        assertError(400, "BadDigest", upload(link("/k?" + EMPTY_CRC, crc32, "AAAAAA=="), "other"));
        assertError(400, "BadDigest", upload(link("/k?" + EMPTY_CRC, crc32, CRC_OF_HELLO), "other"));
        assertError(400, "BadDigest", upload(link("/k?" + EMPTY_CRC), "other", "Content-MD5", base64("MD5", "hello")));
        assertError(400, "BadDigest", send("PUT", "/k?" + crc32 + "=AAAAAA==", "other"));
        assertError(404, "NoSuchKey", send("GET", "/k", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Type", "content-type"})
    void theTypeInALinkIsTheObjectsWhateverItsHolderSends(String name) throws IOException {
        String rest = "/k?Cache-Control=max-age%3D1&" + name + "=image%2Fsvg%2Bxml";
        String[][] sent = {{}, {"Content-Type", "image/svg+xml"}, {"Content-Type", "text/html"}};
        for (String[] headers : sent) {
            assertThat(upload(link(rest), "x", headers).status()).isEqualTo(200);
            assertThat(send("GET", "/k", "").headers())
                    .containsEntry("content-type", "image/svg+xml")
                    .containsEntry("cache-control", "max-age=1");
        }
    }

    @Test
    void anMd5InALinkIsChecked() throws IOException {
        String rest = "/k?Content-MD5=" + UriCoding.encodeComponent(base64("MD5", "hello"));
        assertError(400, "BadDigest", upload(link(rest), "other"));
        assertError(400, "BadDigest", upload(link(rest), "other", "Content-MD5", base64("MD5", "other")));
        assertError(400, "BadDigest", upload(link(rest), "hello", "Content-MD5", base64("MD5", "other")));
        assertThat(upload(link(rest), "hello").status()).isEqualTo(200);
    }

    @Test
    void aSignedHeaderThatIsInTheQueryNeedNotBeSent() throws IOException {
        Signing link = link("/k?x-amz-meta-a=1", "x-amz-meta-a", "1");
        link.headers().remove("x-amz-meta-a");
        assertThat(upload(link, "x").status()).isEqualTo(200);
        assertThat(send("GET", "/k", "").headers()).containsEntry("x-amz-meta-a", "1");
        assertError(403, "SignatureDoesNotMatch", upload(link, "x", "x-amz-meta-a", "2"));

        Signing onlyAsHeader = link("/k", "x-amz-meta-a", "1");
        onlyAsHeader.headers().remove("x-amz-meta-a");
        assertError(403, "SignatureDoesNotMatch", upload(onlyAsHeader, "x"));
    }

    private Signing link(String rest, String... signedHeaders) {
        return Signing.presign(
                Signing.request("PUT", "/" + bucket + rest, signedHeaders), Instant.now(), Duration.ofHours(1));
    }

    private static Reply upload(Signing link, String body, String... unsignedHeaders) throws IOException {
        var headers = link.headers().copy().set("Content-Length", body.length());
        for (int i = 0; i < unsignedHeaders.length; i += 2) {
            headers.set(unsignedHeaders[i], unsignedHeaders[i + 1]);
        }
        return send(new Signing("PUT", link.target(), headers, body));
    }
}
