package strew.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;

import com.google.common.base.Splitter;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/// Reads the parts of an Azure SAS token.
public final class SasToken {
    private SasToken() {}

    /// As it is written in the token.
    public static Optional<String> part(String token, String name) {
        return Splitter.on('&')
                .splitToStream(token)
                .filter(part -> part.startsWith(name + "="))
                .map(part -> part.substring(name.length() + 1))
                .findFirst();
    }

    /// The token's own expiry, or that of the delegation key which signed it. A stored access policy's is not in the
    /// token.
    static Optional<Instant> expiry(String token) {
        return Stream.of("se", "ske")
                .flatMap(name -> part(token, name).flatMap(SasToken::time).stream())
                .min(Comparator.naturalOrder());
    }

    private static Optional<Instant> time(String encoded) {
        try {
            String text = URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
            return Optional.of(
                    text.contains("T")
                            ? OffsetDateTime.parse(text).toInstant()
                            : LocalDate.parse(text).atStartOfDay(UTC).toInstant());
        } catch (DateTimeParseException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
