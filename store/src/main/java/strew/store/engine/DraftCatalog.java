package strew.store.engine;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import strew.store.catalog.Catalog;
import strew.store.cluster.Membership;
import strew.store.runtime.Host;

/// A catalog that is built beside the store's, and takes its place only when it is whole.
final class DraftCatalog implements AutoCloseable {
    private final Host host;
    private final Catalogs catalogs;
    private final Path place;
    private final Path draft;

    DraftCatalog(Host host, Catalogs catalogs, Path place) {
        this.host = host;
        this.catalogs = catalogs;
        this.place = place;
        // A directory is locked against a second run. A database is not.
        String own = catalogs.shared()
                ? "-" + HexFormat.of().toHexDigits(host.random().nextInt())
                : "";
        this.draft = place.resolveSibling("catalog.draft" + own);
    }

    Catalog openEmpty() {
        catalogs.delete(draft);
        return open();
    }

    Catalog open() {
        return catalogs.open(draft);
    }

    /// Gives what the earlier catalog is called now, if there was one.
    Optional<String> install() {
        Optional<String> earlier =
                catalogs.exists(place) ? Optional.of(setAside(host, catalogs, place)) : Optional.empty();
        catalogs.delete(place);
        catalogs.move(draft, place);
        return earlier;
    }

    static String setAside(Host host, Catalogs catalogs, Path place) {
        Path aside = aside(host, place);
        catalogs.move(place, aside);
        return catalogs.describe(aside);
    }

    static Path aside(Host host, Path path) {
        return path.resolveSibling(path.getFileName() + ".before-" + host.now().toEpochMilli());
    }

    /// Fails if gateways run on the catalog at a place. `purpose` completes "before you".
    static void requireIdle(Host host, Catalogs catalogs, Path place, String purpose) {
        if (catalogs.shared() && catalogs.exists(place)) {
            try (Catalog catalog = catalogs.open(place)) {
                Membership.requireNone(host, catalog, purpose);
            }
        }
    }

    @Override
    public void close() {
        catalogs.delete(draft);
    }
}
