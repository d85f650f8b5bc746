package strew.gateway.s3.protocol;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

/// Some bytes of an object.
public record ByteRange(long offset, long length) {
    private static final Pattern RANGE = Pattern.compile("(?i)bytes=(\\d*)-(\\d*)");

    /// Reads a `Range` header. Gives null for several ranges or bad syntax, which HTTP says to ignore.
    public static @Nullable ByteRange ofHeader(String header, long size) {
        Matcher range = RANGE.matcher(header);
        if (!range.matches() || (range.group(1).isEmpty() && range.group(2).isEmpty())) {
            return null;
        }
        boolean suffix = range.group(1).isEmpty();
        long first = suffix ? Math.max(0, size - position(range.group(2))) : position(range.group(1));
        long last = suffix || range.group(2).isEmpty() ? Long.MAX_VALUE : position(range.group(2));
        if (last < first) {
            return null;
        }
        if (first >= size) {
            throw outside(size);
        }
        return new ByteRange(first, Math.min(last, size - 1) - first + 1);
    }

    /// Reads `x-amz-copy-source-range`, which must give both ends and lie inside the source.
    public static ByteRange ofCopyHeader(String header, long size) {
        Matcher range = RANGE.matcher(header);
        if (!range.matches()
                || range.group(1).isEmpty()
                || range.group(2).isEmpty()
                || position(range.group(2)) < position(range.group(1))) {
            throw S3Error.INVALID_ARGUMENT.because("x-amz-copy-source-range must have the form bytes=first-last.");
        }
        long first = position(range.group(1));
        long last = position(range.group(2));
        if (last >= size) {
            throw outside(size);
        }
        return new ByteRange(first, last - first + 1);
    }

    /// The value of `Content-Range`.
    public String describe(long size) {
        return length == 0 ? "bytes */" + size : "bytes " + offset + "-" + (offset + length - 1) + "/" + size;
    }

    /// A number too large for a long is simply past the end of any object.
    private static long position(String digits) {
        return requireNonNullElse(Longs.tryParse(digits), Long.MAX_VALUE);
    }

    private static S3Exception outside(long size) {
        return S3Error.INVALID_RANGE.because("The range is not inside the object, which has " + size + " bytes.");
    }
}
