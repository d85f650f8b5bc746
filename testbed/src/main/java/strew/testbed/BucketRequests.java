package strew.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;

/// The request that creates a bucket on each server, signed here so that the testbed needs no SDK.
final class BucketRequests {
    private BucketRequests() {}

    static HttpRequest.Builder create(Backend backend, String endpoint, String bucket) {
        return switch (backend) {
            case MINIO -> s3(URI.create(endpoint + "/" + bucket), Backend.ACCESS_KEY);
            case SEAWEEDFS -> s3(URI.create(endpoint + "/" + bucket), Backend.SEAWEED_ADMIN_KEY);
            case FAKE_GCS ->
                HttpRequest.newBuilder(URI.create(endpoint + "/storage/v1/b"))
                        .POST(BodyPublishers.ofString("{\"name\": \"" + bucket + "\"}"));
            case AZURITE -> azure(URI.create(endpoint + "/" + bucket + "?restype=container"));
        };
    }

    static HttpRequest.Builder createLocking(Backend backend, String endpoint, String bucket) {
        return switch (backend) {
            case MINIO, SEAWEEDFS ->
                create(backend, endpoint, bucket).header("x-amz-bucket-object-lock-enabled", "true");
            case FAKE_GCS ->
                HttpRequest.newBuilder(URI.create(endpoint + "/storage/v1/b?enableObjectRetention=true"))
                        .POST(BodyPublishers.ofString(
                                "{\"name\": \"" + bucket + "\", \"versioning\": {\"enabled\": true}}"));
            case AZURITE -> throw new IllegalArgumentException("Azurite has neither versions nor locks");
        };
    }

    private static HttpRequest.Builder s3(URI url, String accessKey) {
        String time = now("yyyyMMdd'T'HHmmss'Z'");
        List<String> scope = List.of(time.substring(0, 8), Backend.REGION, "s3", "aws4_request");
        String signedHeaders = "host;x-amz-content-sha256;x-amz-date";
        String request = String.join(
                "\n",
                "PUT",
                url.getPath(),
                "",
                "host:" + url.getAuthority(),
                "x-amz-content-sha256:" + sha256(""),
                "x-amz-date:" + time,
                "",
                signedHeaders,
                sha256(""));
        byte[] key = ("AWS4" + Backend.SECRET_KEY).getBytes(UTF_8);
        for (String part : scope) {
            key = hmac(key, part).asBytes();
        }
        HashCode signature =
                hmac(key, String.join("\n", "AWS4-HMAC-SHA256", time, String.join("/", scope), sha256(request)));
        return HttpRequest.newBuilder(url)
                .PUT(BodyPublishers.noBody())
                .header("x-amz-content-sha256", sha256(""))
                .header("x-amz-date", time)
                .header(
                        "Authorization",
                        "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s"
                                .formatted(accessKey, String.join("/", scope), signedHeaders, signature));
    }

    private static HttpRequest.Builder azure(URI url) {
        String time = now("EEE, dd MMM yyyy HH:mm:ss 'GMT'");
        String version = "2021-08-06";
        int unusedStandardHeaders = 11;
        String request = "PUT\n" + "\n".repeat(unusedStandardHeaders) + "x-ms-date:" + time + "\nx-ms-version:"
                + version + "\n/" + Backend.ACCOUNT + url.getPath() + "\nrestype:container";
        byte[] signature =
                hmac(Base64.getDecoder().decode(Backend.ACCOUNT_KEY), request).asBytes();
        return HttpRequest.newBuilder(url)
                .PUT(BodyPublishers.noBody())
                .header("x-ms-date", time)
                .header("x-ms-version", version)
                .header(
                        "Authorization",
                        "SharedKey " + Backend.ACCOUNT + ":"
                                + Base64.getEncoder().encodeToString(signature));
    }

    private static String now(String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.US).format(ZonedDateTime.now(ZoneOffset.UTC));
    }

    private static String sha256(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }

    private static HashCode hmac(byte[] key, String text) {
        return Hashing.hmacSha256(key).hashString(text, UTF_8);
    }
}
