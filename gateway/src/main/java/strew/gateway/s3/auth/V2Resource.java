package strew.gateway.s3.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.protocol.UriCoding;

/// The path and the subresources, as version 2 signs them.
///
/// The scheme leaves all other parameters unsigned, so anyone who holds a request could add one. Only those that cannot
/// change what it does, or to which object, are let through.
final class V2Resource {
    private static final Set<String> SIGNED = words("""
            accelerate acl analytics attributes cors delete encryption intelligent-tiering inventory legal-hold
            lifecycle location logging metrics notification object-lock ownershipControls partNumber policy
            policyStatus publicAccessBlock replication requestPayment response-cache-control
            response-content-disposition response-content-encoding response-content-language response-content-type
            response-expires restore retention select select-type tagging torrent uploadId uploads versionId
            versioning versions website""");

    /// These only choose the page and the form of a listing.
    private static final Set<String> UNSIGNED = words("""
            bucket-region continuation-token delimiter encoding-type fetch-owner key-marker list-type marker
            max-buckets max-keys max-parts max-uploads metadata part-number-marker prefix start-after
            upload-id-marker version-id-marker x-id""");

    private V2Resource() {}

    /// The ways in which clients write this request's resource, with one character for each byte.
    static List<String> spellings(S3Request request) {
        String path = request.path();
        String bucket = request.hostedBucket() == null ? "" : "/" + request.hostedBucket();
        // botocore signs a bucket with a slash after it, and sends it without.
        String canonical = path.length() > 1 && path.indexOf('/', 1) < 0 ? path + "/" : path;
        String query = subresources(request);
        return Stream.of(bucket + request.rawPath(), UriCoding.encodePath(canonical))
                .distinct()
                .map(spelling -> spelling + query)
                .toList();
    }

    private static String subresources(S3Request request) {
        var query = new StringJoiner("&", "?", "").setEmptyValue("");
        request.parameters().forEach((name, value) -> {
            if (SIGNED.contains(name)) {
                checkHidesNothing(name, value);
                query.add(value.isEmpty() ? name : name + "=" + value);
            } else if (!UNSIGNED.contains(name) && !request.signsWith(name) && !S3Request.standsForHeader(name)) {
                throw S3Error.ACCESS_DENIED.because(
                        "Signature version 2 does not cover the parameter " + name + ": sign with version 4.");
            }
        });
        return new String(query.toString().getBytes(UTF_8), ISO_8859_1);
    }

    /// Values are signed decoded, so `a=b%26versionId=c` has the signature of `a=b&versionId=c`, and names no version.
    private static void checkHidesNothing(String name, String value) {
        if (Splitter.on('&')
                .splitToStream(value)
                .skip(1)
                .map(pair -> pair.split("=", 2)[0])
                .anyMatch(SIGNED::contains)) {
            throw S3Error.ACCESS_DENIED.because(
                    "Signature version 2 cannot tell this " + name + " from two parameters: sign with version 4.");
        }
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s", -1));
    }
}
