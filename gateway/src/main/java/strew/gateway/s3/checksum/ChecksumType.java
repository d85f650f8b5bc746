package strew.gateway.s3.checksum;

import com.google.common.base.Ascii;
import java.util.Arrays;
import strew.gateway.s3.error.S3Error;

/// How an object's checksum is made from its parts' checksums.
public enum ChecksumType {
    /// The CRC of all the bytes.
    FULL_OBJECT,
    /// The checksum of the parts' checksums.
    COMPOSITE;

    public static final String HEADER = "x-amz-checksum-type";

    public static ChecksumType named(String name) {
        return Arrays.stream(values())
                .filter(type -> Ascii.equalsIgnoreCase(type.name(), name))
                .findFirst()
                .orElseThrow(() -> S3Error.INVALID_REQUEST.because(HEADER + " must be FULL_OBJECT or COMPOSITE."));
    }
}
