package strew.gateway.s3.payload;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.auth.Authenticator;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.S3Request;

/// What a request's headers say of its body.
///
/// @param length of the content, without any framing; -1 if the client does not know
/// @param sha256 the signed hash of a plain body, in hexadecimal
/// @param md5 from `Content-MD5`, in hexadecimal
/// @param checksum the one in a header
/// @param trailer the algorithm of the checksum that is to follow the body
public record BodyHeaders(
        Framing framing,
        long length,
        @Nullable String sha256,
        @Nullable String md5,
        @Nullable Checksum checksum,
        @Nullable Algorithm trailer) {

    /// How the content is wrapped. `x-amz-content-sha256` tells, as not every client sends `Content-Encoding`.
    public enum Framing {
        PLAIN,
        SIGNED_CHUNKS,
        SIGNED_CHUNKS_AND_TRAILER,
        UNSIGNED_CHUNKS_AND_TRAILER;

        boolean hasTrailer() {
            return this == SIGNED_CHUNKS_AND_TRAILER || this == UNSIGNED_CHUNKS_AND_TRAILER;
        }
    }

    private static final String CRC32_OF_NOTHING = "AAAAAA==";
    private static final Pattern SHA256 = Pattern.compile("\\p{XDigit}{64}");

    /// Reads the headers. `httpLength` is the length of the HTTP body, or -1.
    public static BodyHeaders of(S3Request request, long httpLength) {
        String mode = requireNonNullElse(request.header(Authenticator.CONTENT_SHA256), Authenticator.UNSIGNED_PAYLOAD);
        String sha256 = SHA256.matcher(mode).matches() ? Ascii.toLowerCase(mode) : null;
        Framing framing = sha256 != null ? Framing.PLAIN : framing(mode);
        long length = request.lengthHeader("x-amz-decoded-content-length");
        Checksum checksum = checksum(request);
        Algorithm trailer = trailer(request);
        if (framing == Framing.PLAIN && httpLength >= 0) {
            if (length >= 0 && length != httpLength) {
                throw unannouncedFraming("x-amz-decoded-content-length");
            }
            length = httpLength;
        }
        if (trailer != null && !framing.hasTrailer()) {
            throw unannouncedFraming("x-amz-trailer");
        }
        if (trailer != null && checksum != null) {
            throw S3Error.INVALID_REQUEST.because("A checksum may come in a header or a trailer, not both.");
        }
        return new BodyHeaders(framing, length, sha256, md5(request), checksum, trailer);
    }

    /// The algorithm of the checksum that the client sends, if it sends one.
    public @Nullable Algorithm algorithm() {
        return checksum != null ? checksum.algorithm() : trailer;
    }

    /// For a request whose checksum header is of an object, not of the body.
    public BodyHeaders withoutChecksum() {
        return new BodyHeaders(framing, length, sha256, md5, null, trailer);
    }

    /// The JavaScript SDK presigns an upload before it has the body, and puts the CRC32 of no bytes in the query.
    private static @Nullable Checksum checksum(S3Request request) {
        String crc32 = Algorithm.CRC32.header();
        boolean placeholder = request.method().equals("PUT")
                && request.presigned()
                && CRC32_OF_NOTHING.equals(request.header(crc32))
                && !request.sentHeaders().contains(crc32);
        return Checksum.within(
                placeholder ? Maps.filterKeys(request.headers(), name -> !name.equals(crc32)) : request.headers());
    }

    private static Framing framing(String mode) {
        return switch (mode) {
            case Authenticator.UNSIGNED_PAYLOAD -> Framing.PLAIN;
            case "STREAMING-AWS4-HMAC-SHA256-PAYLOAD" -> Framing.SIGNED_CHUNKS;
            case "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER" -> Framing.SIGNED_CHUNKS_AND_TRAILER;
            case "STREAMING-UNSIGNED-PAYLOAD-TRAILER" -> Framing.UNSIGNED_CHUNKS_AND_TRAILER;
            default ->
                throw mode.matches("STREAMING-AWS4-ECDSA-P256-SHA256-PAYLOAD(-TRAILER)?")
                        ? S3Error.NOT_IMPLEMENTED.because("The payload mode " + mode + " is not supported.")
                        : S3Error.INVALID_ARGUMENT.because(
                                "x-amz-content-sha256 must be a SHA-256 in hexadecimal, UNSIGNED-PAYLOAD or a known STREAMING- mode.");
        };
    }

    private static @Nullable Algorithm trailer(S3Request request) {
        String name = request.header("x-amz-trailer");
        Algorithm algorithm = name == null ? null : Algorithm.ofHeader(Ascii.toLowerCase(name));
        if (name != null && algorithm == null) {
            throw S3Error.INVALID_REQUEST.because("x-amz-trailer must name one x-amz-checksum- value.");
        }
        return algorithm;
    }

    private static @Nullable String md5(S3Request request) {
        String header = request.header("content-md5");
        if (header == null) {
            return null;
        }
        byte[] md5 = Checksum.decode(header, 16);
        if (md5 == null) {
            throw S3Error.INVALID_DIGEST.because("Content-MD5 must be the base64 of 16 bytes.");
        }
        return HexFormat.of().formatHex(md5);
    }

    /// Refused, since going on would store the framing as if it were content.
    private static S3Exception unannouncedFraming(String header) {
        return S3Error.INVALID_REQUEST.because(header + " does not fit the payload mode in x-amz-content-sha256.");
    }
}
