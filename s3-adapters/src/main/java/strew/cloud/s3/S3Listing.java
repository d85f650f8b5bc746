package strew.cloud.s3;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;

/// Pages through a bucket.
///
/// SeaweedFS leaves keys out when it continues a listing whose prefix is only part of a folder's name. So such a
/// listing goes on in the enclosing folder, from the last key seen, until the keys stop matching. A token's first
/// letter says how to go on.
final class S3Listing {
    private static final char SAME_PREFIX = 'p';
    private static final char FOLDER = 'f';
    private static final char FOLDER_AFTER_KEY = 'k';

    private S3Listing() {}

    static BlobPage page(S3Client client, String bucket, String prefix, @Nullable String token, int maxBlobs)
            throws ProviderException {
        String folder = prefix.substring(0, prefix.lastIndexOf('/') + 1);
        boolean widened = token != null && token.charAt(0) != SAME_PREFIX;
        ListObjectsV2Request.Builder request = ListObjectsV2Request.builder()
                .bucket(bucket)
                .prefix(widened ? folder : prefix)
                // Someone else's key may hold a character that XML cannot.
                .encodingType(EncodingType.URL)
                .maxKeys(maxBlobs);
        if (token != null && token.charAt(0) == FOLDER_AFTER_KEY) {
            request.startAfter(token.substring(1));
        } else if (token != null) {
            request.continuationToken(token.substring(1));
        }
        ListObjectsV2Response page = S3Errors.call(() -> client.listObjectsV2(request.build()));
        // The SDK reads any well-formed page, or none at all, as an empty bucket.
        if (page.isTruncated() == null) {
            throw ProviderException.notFromProvider();
        }
        List<BlobInfo> blobs = page.contents().stream()
                .filter(blob -> blob.key().startsWith(prefix))
                .map(S3Listing::infoOf)
                .toList();
        boolean passedPrefix = widened && blobs.size() < page.contents().size();
        if (!page.isTruncated() || passedPrefix) {
            return new BlobPage(blobs, null);
        }
        if (!folder.equals(prefix) && !blobs.isEmpty()) {
            return new BlobPage(blobs, tokenAfter(blobs.getLast().name()));
        }
        if (Strings.isNullOrEmpty(page.nextContinuationToken())) {
            throw new ProviderException(Problem.BROKEN_ANSWER, "the listing is cut short with no way to go on");
        }
        return new BlobPage(blobs, (widened ? FOLDER : SAME_PREFIX) + page.nextContinuationToken());
    }

    static String tokenAfter(String key) {
        return FOLDER_AFTER_KEY + key;
    }

    /// Servers differ in where they put quotes around an ETag.
    static String checksumOf(String etag) {
        return CharMatcher.is('"').trimFrom(etag);
    }

    private static BlobInfo infoOf(S3Object blob) {
        return new BlobInfo(
                blob.key(),
                blob.size(),
                blob.lastModified(),
                blob.eTag() == null ? null : checksumOf(blob.eTag()),
                S3Settings.isArchive(blob.storageClassAsString()));
    }
}
