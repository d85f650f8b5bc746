package strew.gateway.s3.payload;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.auth.Signer;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.checksum.Checksum;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

/// A request's content, without its framing. The stream reaches its end only if the length, every signature and every
/// checksum are right. Otherwise a read throws, and so does every read after it.
public final class Payload extends BlockStream {
    private final BodyHeaders declared;
    private final long maxBytes;
    private final S3Error tooLarge;
    private final @Nullable AwsChunkedStream chunks;
    private final DigestingStream content;
    private @Nullable Digests digests;
    private @Nullable S3Exception failure;

    /// Reads nothing yet, so a client that waits for `100 Continue` goes on waiting.
    ///
    /// @param signer null unless the request has a signature of version 4
    /// @param wanted the checksums to compute, besides those that the client sends
    /// @param tooLarge the error for content of more than `maxBytes`
    public Payload(
            InputStream body,
            BodyHeaders declared,
            @Nullable Signer signer,
            Set<Algorithm> wanted,
            long maxBytes,
            S3Error tooLarge) {
        this.declared = declared;
        this.maxBytes = maxBytes;
        this.tooLarge = tooLarge;
        this.chunks = switch (declared.framing()) {
            case PLAIN -> null;
            case SIGNED_CHUNKS, SIGNED_CHUNKS_AND_TRAILER -> {
                if (signer == null) {
                    throw S3Error.INVALID_REQUEST.because("Signed chunks need a request with a version 4 signature.");
                }
                yield new AwsChunkedStream(body, signer, declared.framing().hasTrailer());
            }
            case UNSIGNED_CHUNKS_AND_TRAILER -> new AwsChunkedStream(body, null, true);
        };
        Set<Algorithm> algorithms = new HashSet<>(wanted);
        Optional.ofNullable(declared.algorithm()).ifPresent(algorithms::add);
        if (declared.sha256() != null) {
            algorithms.add(Algorithm.SHA256);
        }
        this.content = new DigestingStream(chunks == null ? body : chunks, algorithms);
        checkSize(declared.length());
    }

    /// Gives the hashes of content that has been read to its end and has passed every check.
    public Digests verified() throws IOException {
        if (read() >= 0) {
            throw new IllegalStateException("The content was not read to its end.");
        }
        return requireNonNull(digests);
    }

    @Override
    int readSome(byte[] into, int offset, int length) throws IOException {
        if (failure != null) {
            throw failure;
        }
        if (digests != null) {
            return -1;
        }
        try {
            int count = content.read(into, offset, length);
            checkSize(content.size());
            if (declared.length() >= 0
                    && (count < 0 ? content.size() != declared.length() : content.size() > declared.length())) {
                throw S3Error.INCOMPLETE_BODY.because(
                        "The body does not have the " + declared.length() + " bytes declared.");
            }
            if (count < 0) {
                digests = check(content.finish());
            }
            return count;
        } catch (S3Exception e) {
            failure = e;
            throw e;
        }
    }

    private void checkSize(long size) {
        if (size > maxBytes) {
            throw tooLarge.because("This request's body may have at most " + maxBytes + " bytes.");
        }
    }

    private Digests check(Digests actual) {
        String sha256 = declared.sha256();
        if (sha256 != null
                && !Checksum.of(Algorithm.SHA256, HexFormat.of().parseHex(sha256))
                        .equals(actual.checksum(Algorithm.SHA256))) {
            throw S3Error.CONTENT_SHA256_MISMATCH.because("The body does not match x-amz-content-sha256.");
        }
        if (declared.md5() != null && !declared.md5().equals(actual.etag())) {
            throw S3Error.BAD_DIGEST.because("The body does not match Content-MD5.");
        }
        Checksum claimed = claimedChecksum();
        if (claimed != null && !claimed.equals(actual.checksum(claimed.algorithm()))) {
            throw S3Error.BAD_DIGEST.because(
                    "The body does not match " + claimed.algorithm().header() + ".");
        }
        return actual;
    }

    private @Nullable Checksum claimedChecksum() {
        Map<String, String> trailers = chunks == null ? Map.of() : chunks.trailers();
        Algorithm announced = declared.trailer();
        if (!trailers.keySet().equals(announced == null ? Set.of() : Set.of(announced.header()))) {
            throw S3Error.MALFORMED_TRAILER_ERROR.because("The trailer is not the one that x-amz-trailer announced.");
        }
        return announced == null ? declared.checksum() : Checksum.within(trailers);
    }
}
