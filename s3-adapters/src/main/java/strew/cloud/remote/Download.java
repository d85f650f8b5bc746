package strew.cloud.remote;

import static strew.cloud.remote.Problem.BROKEN_ANSWER;
import static strew.cloud.remote.Problem.WRONG_LENGTH;

import com.google.common.io.ByteStreams;
import com.google.common.primitives.Longs;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import strew.cloud.policy.TransferProgress;

/// A successful response to a GET. Its body is checked against its headers.
public final class Download implements Closeable {
    /// Some servers say that an empty blob ends at -1.
    private static final Pattern CONTENT_RANGE = Pattern.compile("bytes (\\d{1,18})-(-1|\\d{1,18})/(\\d{1,18}|\\*)");

    private static final int PARTIAL_CONTENT = 206;
    private static final long UNKNOWN = -1;

    private final int status;
    private final Headers headers;
    private final InputStream body;
    private final Closeable abort;
    private boolean finished;

    /// `abort` drops the connection, where closing `body` would read it to its end
    public Download(int status, Headers headers, InputStream body, Closeable abort) {
        this.status = status;
        this.headers = headers;
        this.body = TransferProgress.current().watch(body);
        this.abort = abort;
    }

    byte[] read(ByteRange range) throws IOException {
        requireBlob();
        String contentRange = headers.get("Content-Range");
        if (contentRange == null && status != PARTIAL_CONTENT) {
            // The server ignored the range, and is sending the whole blob.
            if (length() != UNKNOWN && length() < range.end()) {
                throw new ProviderException(WRONG_LENGTH, "it has " + length() + " bytes");
            }
            ByteStreams.copy(ByteStreams.limit(body, range.offset()), OutputStream.nullOutputStream());
            return readExactly(range.length());
        }
        Matcher sent = CONTENT_RANGE.matcher(Objects.toString(contentRange));
        if (sent.matches() && Long.parseLong(sent.group(1)) == range.offset()) {
            Long total = Longs.tryParse(sent.group(3));
            if (total != null && total < range.end()) {
                throw new ProviderException(WRONG_LENGTH, "it has " + total + " bytes");
            }
            if (Long.parseLong(sent.group(2)) == range.end() - 1) {
                return readToEnd(range.length());
            }
        }
        throw new ProviderException(BROKEN_ANSWER, "it holds another range than was asked for");
    }

    byte[] readWhole(int maxLength) throws IOException {
        requireBlob();
        if (status == PARTIAL_CONTENT) {
            throw new ProviderException(BROKEN_ANSWER, "it holds only part of the blob");
        }
        if (length() == UNKNOWN) {
            byte[] bytes = body.readNBytes(maxLength);
            finished = body.read() < 0;
            if (finished) {
                return bytes;
            }
        } else if (length() <= maxLength) {
            return readToEnd((int) length());
        }
        throw new ProviderException(WRONG_LENGTH, "it has more than " + maxLength + " bytes");
    }

    @Override
    public void close() throws IOException {
        (finished ? body : abort).close();
    }

    /// Requires an ETag, since a proxy's sign-in page also comes with a 200.
    private void requireBlob() throws ProviderException {
        if (headers.get("ETag") == null) {
            throw ProviderException.notFromProvider();
        }
    }

    private long length() {
        return Objects.requireNonNullElse(Longs.tryParse(Objects.toString(headers.get("Content-Length"))), UNKNOWN);
    }

    private byte[] readToEnd(int length) throws IOException {
        byte[] bytes = readExactly(length);
        finished = body.read() < 0;
        if (!finished) {
            throw new ProviderException(BROKEN_ANSWER, "it is longer than it claims");
        }
        return bytes;
    }

    private byte[] readExactly(int length) throws IOException {
        byte[] bytes = new byte[length];
        if (body.readNBytes(bytes, 0, length) < length) {
            throw new ProviderException(BROKEN_ANSWER, "it was cut short");
        }
        return bytes;
    }
}
