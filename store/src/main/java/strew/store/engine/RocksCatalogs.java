package strew.store.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import strew.keyservice.files.DurableFiles;
import strew.store.StoreException;
import strew.store.catalog.Catalog;
import strew.store.catalog.RocksCatalog;

/// Each catalog is a RocksDB directory.
final class RocksCatalogs implements Catalogs {
    private final long cacheBytes;

    RocksCatalogs(long cacheBytes) {
        this.cacheBytes = cacheBytes;
    }

    @Override
    public boolean shared() {
        return false;
    }

    @Override
    public boolean exists(Path place) {
        return Files.exists(place.resolve("CURRENT"));
    }

    @Override
    public Catalog open(Path place) {
        change(place, () -> {
            DurableFiles.createPrivateDirectoryDurably(requireNonNull(place.getParent()));
            DurableFiles.createPrivateDirectoryDurably(place);
        });
        return new RocksCatalog(place, cacheBytes);
    }

    @Override
    public void move(Path from, Path to) {
        change(to, () -> DurableFiles.move(from, to));
    }

    @Override
    public void delete(Path place) {
        if (Files.exists(place)) {
            change(place, () -> MoreFiles.deleteRecursively(place, RecursiveDeleteOption.ALLOW_INSECURE));
        }
    }

    private interface Change {
        void run() throws IOException;
    }

    private static void change(Path place, Change change) {
        try {
            change.run();
        } catch (IOException e) {
            throw StoreException.refused("Cannot write %s: %s.", place, e);
        }
    }
}
