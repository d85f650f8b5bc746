package strew.cloud.remote;

import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.ProviderTime;

/// Keeps the `Date` of a provider's latest answer.
public final class ProviderClock {
    private final String ownHeader;
    private volatile @Nullable ProviderTime latest;

    /// @param ownHeader a header that tells the provider's errors from a proxy's
    public ProviderClock(String ownHeader) {
        this.ownHeader = ownHeader;
    }

    /// Errors count too, since a provider refuses everything when this machine's clock is far out.
    public void observe(int status, Headers headers) {
        String date = headers.get("Date");
        boolean cached = headers.get("Age") != null;
        if (date == null || cached || (status / 100 != 2 && headers.get(ownHeader) == null)) {
            return;
        }
        try {
            latest = new ProviderTime(RFC_1123_DATE_TIME.parse(date, Instant::from), System.nanoTime());
        } catch (DateTimeParseException _) {
            // The answer itself may be sound.
        }
    }

    public Optional<ProviderTime> latest() {
        return Optional.ofNullable(latest);
    }
}
