package strew.gateway.monitor;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.AlertSettings;

/// The alert of a gateway that cannot join its store again, and so has no [Monitor]. One thread reports to it.
public final class Absence implements AutoCloseable {
    private final AlertSettings settings;
    private final Herald herald;
    private volatile @Nullable Alert trouble;
    private boolean firing;

    public Absence(AlertSettings settings) {
        this.settings = settings;
        this.herald = new Herald(settings);
    }

    /// Notes one more failure to join.
    public void goesOn(String why) {
        Instant now = Instant.now();
        Alert was = trouble;
        var alert = new Alert(
                "writes_refused",
                "",
                "This gateway cannot join its store, and serves nothing. " + why,
                was == null ? now.truncatedTo(ChronoUnit.SECONDS) : was.since());
        trouble = alert;
        if (!firing && !alert.since().plus(settings.downFor()).isAfter(now)) {
            firing = true;
            herald.changed(alert, true);
        }
    }

    public void ended() {
        Alert was = trouble;
        if (firing && was != null) {
            herald.changed(was, false);
        }
        firing = false;
        trouble = null;
    }

    /// What is wrong, while it lasts. It may name hosts and paths.
    public Optional<String> message() {
        return Optional.ofNullable(trouble).map(Alert::message);
    }

    @Override
    public void close() {
        herald.close();
    }
}
