package strew.gateway.s3.checksum;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.xml.XmlWriter;
import strew.store.Part;

/// The checksum that a multipart upload's object is to have.
public record ChecksumPlan(Algorithm algorithm, ChecksumType type) {
    public static final String ALGORITHM_HEADER = "x-amz-checksum-algorithm";
    public static final ChecksumPlan DEFAULT = new ChecksumPlan(Algorithm.DEFAULT, ChecksumType.FULL_OBJECT);

    public ChecksumPlan {
        if (type == ChecksumType.FULL_OBJECT ? algorithm.field() == null : algorithm == Algorithm.CRC64NVME) {
            throw S3Error.INVALID_REQUEST.because("A multipart " + algorithm + " checksum cannot be " + type + ".");
        }
    }

    /// Finds the plan in a request's headers or an upload's attributes, if the client made one.
    public static @Nullable ChecksumPlan within(Map<String, String> headers) {
        String name = headers.get(ALGORITHM_HEADER);
        String type = headers.get(ChecksumType.HEADER);
        if (name == null) {
            if (type != null) {
                throw S3Error.INVALID_REQUEST.because(ChecksumType.HEADER + " needs " + ALGORITHM_HEADER + ".");
            }
            return null;
        }
        Algorithm algorithm = Algorithm.named(name);
        ChecksumType usual = algorithm == Algorithm.CRC64NVME ? ChecksumType.FULL_OBJECT : ChecksumType.COMPOSITE;
        return new ChecksumPlan(algorithm, type == null ? usual : ChecksumType.named(type));
    }

    /// The plan that a value implies, when an upload began without one and its completion brings a checksum.
    public static ChecksumPlan implied(Checksum claimed) {
        Algorithm algorithm = claimed.algorithm();
        return new ChecksumPlan(algorithm, algorithm.field() == null ? ChecksumType.COMPOSITE : claimed.type());
    }

    public Map<String, String> headers() {
        return Map.of(ALGORITHM_HEADER, algorithm.name(), ChecksumType.HEADER, type.name());
    }

    public void write(XmlWriter xml) throws IOException {
        xml.element("ChecksumAlgorithm", algorithm).element("ChecksumType", type);
    }

    /// Makes the object's checksum from those kept with its parts.
    public Checksum combine(List<Part> parts) {
        CrcField field = algorithm.field();
        if (type == ChecksumType.FULL_OBJECT && field != null) {
            long crc = 0;
            for (Part part : parts) {
                crc = field.join(crc, new BigInteger(1, digest(part)).longValue(), part.size());
            }
            byte[] value = Longs.toByteArray(crc);
            return Checksum.of(algorithm, Arrays.copyOfRange(value, Long.BYTES - algorithm.width(), Long.BYTES));
        }
        Digester digester = algorithm.start();
        parts.forEach(part -> digester.update(digest(part), 0, algorithm.width()));
        return new Checksum(algorithm, Checksum.of(algorithm, digester.finish()).value() + "-" + parts.size());
    }

    private byte[] digest(Part part) {
        Checksum checksum = Checksum.of(part, algorithm);
        if (checksum == null) {
            throw S3Error.INVALID_REQUEST.because("Part " + part.number() + " was not sent with " + algorithm + ".");
        }
        return Base64.getDecoder().decode(checksum.value());
    }
}
