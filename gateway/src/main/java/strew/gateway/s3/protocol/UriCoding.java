package strew.gateway.s3.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import strew.gateway.s3.error.S3Error;

/// Percent-encoding as S3 has it: a space goes out as `%20`, and a plus comes in as a space only in a query.
public final class UriCoding {
    private static final Escaper PATH = new PercentEscaper("-_.~/", false);
    private static final Escaper COMPONENT = new PercentEscaper("-_.~", false);

    private UriCoding() {}

    public static String encodePath(String text) {
        return PATH.escape(text);
    }

    public static String encodeComponent(String text) {
        return COMPONENT.escape(text);
    }

    /// Decodes a name or a value of a query.
    public static String decodeQuery(String raw) {
        return decode(raw.replace('+', ' '));
    }

    /// Decodes strictly. The libraries' decoders repair bad UTF-8, which would give two keys one name.
    ///
    /// @param raw one character for each byte that was sent
    public static String decode(String raw) {
        var bytes = ByteBuffer.allocate(raw.length());
        int at = 0;
        while (at < raw.length()) {
            if (raw.charAt(at) != '%') {
                bytes.put((byte) raw.charAt(at++));
            } else if (at + 2 < raw.length()
                    && HexFormat.isHexDigit(raw.charAt(at + 1))
                    && HexFormat.isHexDigit(raw.charAt(at + 2))) {
                bytes.put((byte) HexFormat.fromHexDigits(raw, at + 1, at + 3));
                at += 3;
            } else {
                throw S3Error.INVALID_URI.because("A % must be followed by two hexadecimal digits.");
            }
        }
        try {
            return UTF_8.newDecoder().decode(bytes.flip()).toString();
        } catch (CharacterCodingException _) {
            throw S3Error.INVALID_URI.because("Keys and parameters must be valid UTF-8.");
        }
    }
}
