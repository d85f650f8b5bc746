package strew.gateway.s3.payload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.auth.Signer;
import strew.gateway.s3.checksum.Digester;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

/// Takes the aws-chunked framing off a body. Data goes straight to the reader's array, so a chunk's bytes come out
/// before its signature is checked: only the end of the stream shows that they are authentic.
final class AwsChunkedStream extends BlockStream {
    private static final int MAX_LINE_BYTES = 128;
    private static final int MAX_TRAILER_BYTES = 1024;
    private static final String TRAILER_SIGNATURE = "x-amz-trailer-signature";
    private static final Pattern SIGNED_HEAD = Pattern.compile("(\\p{XDigit}{1,15});chunk-signature=(\\p{XDigit}{64})");
    private static final Pattern UNSIGNED_HEAD = Pattern.compile("(\\p{XDigit}{1,15})");

    private final InputStream in;
    private final @Nullable Signer signer;
    private final boolean hasTrailer;
    private final Digester sha256 = Digester.of("SHA-256");
    private final SortedMap<String, String> trailers = new TreeMap<>();
    private String signature = "";
    private long left;
    private boolean ended;

    /// @param signer null if the chunks are not signed
    AwsChunkedStream(InputStream in, @Nullable Signer signer, boolean hasTrailer) {
        this.in = in;
        this.signer = signer;
        this.hasTrailer = hasTrailer;
    }

    /// The trailers by lower-case name, once the stream has ended.
    Map<String, String> trailers() {
        return trailers;
    }

    @Override
    int readSome(byte[] into, int offset, int length) throws IOException {
        if (left == 0 && !ended) {
            beginChunk();
        }
        if (ended) {
            return -1;
        }
        int count = in.read(into, offset, (int) Math.min(length, left));
        if (count < 0) {
            throw cut();
        }
        if (signer != null) {
            sha256.update(into, offset, count);
        }
        left -= count;
        if (left == 0) {
            if (!readLine().isEmpty()) {
                throw malformed("a chunk is longer than it says");
            }
            checkSignature();
        }
        return count;
    }

    private void beginChunk() throws IOException {
        Matcher head = (signer == null ? UNSIGNED_HEAD : SIGNED_HEAD).matcher(readLine());
        if (!head.matches()) {
            throw malformed("a chunk does not begin with its length" + (signer == null ? "" : " and signature"));
        }
        left = Long.parseLong(head.group(1), 16);
        signature = signer == null ? "" : head.group(2);
        if (left == 0) {
            checkSignature();
            readTrailers();
            ended = true;
        }
    }

    private void checkSignature() {
        if (signer != null) {
            signer.checkChunk(signature, sha256.finish());
        }
    }

    /// Clients differ in their line endings and blank lines here, so neither counts.
    private void readTrailers() throws IOException {
        String rest = new String(in.readNBytes(MAX_TRAILER_BYTES + 1), ISO_8859_1);
        if (rest.length() > MAX_TRAILER_BYTES) {
            throw malformed("too much follows the last chunk");
        }
        for (String line : Splitter.on('\n').trimResults().omitEmptyStrings().split(rest)) {
            int colon = line.indexOf(':');
            if (!hasTrailer
                    || colon < 0
                    || trailers.put(
                                    Ascii.toLowerCase(line.substring(0, colon)),
                                    line.substring(colon + 1).trim())
                            != null) {
                throw S3Error.MALFORMED_TRAILER_ERROR.because("What follows the last chunk is not a valid trailer.");
            }
        }
        if (signer != null && hasTrailer) {
            String trailerSignature = requireNonNullElse(trailers.remove(TRAILER_SIGNATURE), "");
            var lines = new StringBuilder();
            trailers.forEach((name, value) ->
                    lines.append(name).append(':').append(value).append('\n'));
            signer.checkTrailer(trailerSignature, lines.toString());
        }
    }

    private String readLine() throws IOException {
        var line = new StringBuilder();
        for (int next = readByte(); next != '\r'; next = readByte()) {
            if (line.length() == MAX_LINE_BYTES) {
                throw malformed("a chunk's framing is too long");
            }
            line.append((char) next);
        }
        if (readByte() != '\n') {
            throw malformed("a line does not end with CRLF");
        }
        return line.toString();
    }

    private int readByte() throws IOException {
        int next = in.read();
        if (next < 0) {
            throw cut();
        }
        return next;
    }

    private static S3Exception cut() {
        return S3Error.INCOMPLETE_BODY.because("The aws-chunked body ends before its last chunk.");
    }

    private static S3Exception malformed(String why) {
        return S3Error.INVALID_REQUEST.because("The aws-chunked body is malformed: " + why + ".");
    }
}
