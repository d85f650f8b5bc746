package strew.gateway.s3.protocol;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.store.ObjectInfo;

/// A bucket and a key that S3 allows.
///
/// @param version null for whichever is current
public record ObjectName(
        String bucket, String key, @Nullable String version) {
    private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]");
    private static final Pattern NOT_BUCKET = Pattern.compile(".*(\\.\\.|\\.-|-\\.).*|\\d+\\.\\d+\\.\\d+\\.\\d+");

    public ObjectName {
        checkBucket(bucket);
        if (key.isEmpty()) {
            throw S3Error.INVALID_ARGUMENT.because("A key cannot be empty.");
        }
        if (Utf8.encodedLength(key) > S3Limits.KEY_BYTES) {
            throw S3Error.KEY_TOO_LONG_ERROR.because("A key may have at most " + S3Limits.KEY_BYTES + " bytes.");
        }
        if (version != null) {
            checkVersion(version);
        }
    }

    public ObjectName(String bucket, String key) {
        this(bucket, key, null);
    }

    static boolean isBucket(String name) {
        return BUCKET.matcher(name).matches() && !NOT_BUCKET.matcher(name).matches();
    }

    public static void checkBucket(String name) {
        if (!isBucket(name)) {
            throw S3Error.INVALID_BUCKET_NAME.because("A bucket's name has 3 to 63 lower-case letters, digits, hyphens"
                    + " and dots, has a letter or digit at each end and beside each dot, and is not an IP address.");
        }
    }

    /// Reads `x-amz-copy-source`.
    public static ObjectName ofCopySource(String header) {
        int mark = header.indexOf('?');
        String version = null;
        if (mark >= 0) {
            String query = header.substring(mark + 1);
            if (!query.startsWith("versionId=")) {
                throw S3Error.INVALID_ARGUMENT.because("A ? in the copy source's key must be percent-encoded.");
            }
            version = query.substring("versionId=".length());
        }
        String raw = mark < 0 ? header : header.substring(0, mark);
        String path = isFormEncoded(raw) ? UriCoding.decodeQuery(raw) : UriCoding.decode(raw);
        int start = path.startsWith("/") ? 1 : 0;
        int slash = path.indexOf('/', start);
        if (slash < 0) {
            throw S3Error.INVALID_ARGUMENT.because("The copy source must have the form bucket/key.");
        }
        return new ObjectName(path.substring(start, slash), path.substring(slash + 1), version);
    }

    /// Some clients encode a copy's source as a path, and leave a plus as it is. Others, such as Terraform,
    /// encode it as a form's field, where a plus is a space. Those escape slashes and pluses, and never write
    /// `%20`. This is only a guess: other clients escape slashes too, and must then write a plus as `%2B`.
    private static boolean isFormEncoded(String source) {
        String upper = Ascii.toUpperCase(source);
        return (upper.contains("%2F") || upper.contains("%2B")) && !upper.contains("%20");
    }

    public static void checkVersion(String version) {
        if (!ObjectInfo.isVersion(version)) {
            throw S3Error.INVALID_ARGUMENT.because("That is not a version's id.");
        }
    }
}
