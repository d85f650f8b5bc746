package strew.gateway.s3.form;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;

/// Reads a multipart body a section at a time. A section ends only at a boundary, so truncation is always detected.
final class Sections extends InputStream {
    private static final int BUFFER_BYTES = 32 * 1024;

    private final InputStream in;
    private final byte[] delimiter;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int start;
    /// The bytes from `start` up to here are known to belong to the section.
    private int sure;

    private int end;
    private long given;

    Sections(InputStream in, String boundary) {
        this.in = in;
        this.delimiter = ("\r\n--" + boundary).getBytes(US_ASCII);
        // The first boundary has no line before it.
        buffer[end++] = '\r';
        buffer[end++] = '\n';
    }

    /// How many bytes have been read from all sections.
    long given() {
        return given;
    }

    /// At a section's end, passes the boundary and tells whether another follows. That begins with a line break.
    boolean next() throws IOException {
        start += delimiter.length;
        sure = start;
        fill(1);
        return buffer[start] != '-';
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (start == sure) {
            fill(delimiter.length);
            while (sure + delimiter.length <= end && !delimiterAt(sure)) {
                sure++;
            }
        }
        int count = Math.min(length, sure - start);
        System.arraycopy(buffer, start, into, offset, count);
        start += count;
        given += count;
        return count == 0 && length > 0 ? -1 : count;
    }

    private boolean delimiterAt(int at) {
        return buffer[at] == '\r' && Arrays.equals(buffer, at, at + delimiter.length, delimiter, 0, delimiter.length);
    }

    private void fill(int least) throws IOException {
        if (end - start >= least) {
            return;
        }
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        sure = 0;
        while (end < least) {
            int count = in.read(buffer, end, buffer.length - end);
            if (count < 0) {
                throw malformed("The form ends before its last boundary.");
            }
            end += count;
        }
    }

    static S3Exception malformed(String why) {
        return S3Error.MALFORMED_POST_REQUEST.because(why);
    }
}
