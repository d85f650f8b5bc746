package strew.gateway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import strew.gateway.s3.error.S3Error;

/// Says where a listing goes on. Clients never decode a token, so it must pass through XML and URLs as it is.
final class ContinuationToken {
    private static final String VERSION = "1.";

    private ContinuationToken() {}

    static String encode(String after) {
        return VERSION + Base64.getUrlEncoder().withoutPadding().encodeToString(after.getBytes(UTF_8));
    }

    /// Gives the name that the last page ended with. An empty token means the beginning.
    static String decode(String token) {
        if (token.isEmpty()) {
            return "";
        }
        try {
            if (token.startsWith(VERSION)) {
                byte[] name = Base64.getUrlDecoder().decode(token.substring(VERSION.length()));
                return UTF_8.newDecoder().decode(ByteBuffer.wrap(name)).toString();
            }
        } catch (IllegalArgumentException | CharacterCodingException _) {
            // Refused below.
        }
        throw S3Error.INVALID_ARGUMENT.because("The continuation token is not one that this server gave.");
    }
}
