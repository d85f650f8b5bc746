package strew.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RocksCatalogTest extends CatalogContract {
    @Override
    Catalog open(Path directory) {
        return new RocksCatalog(directory);
    }

    @Test
    void aCallAfterClosingIsAnErrorAndNotACrash(@TempDir Path directory) {
        Catalog closed = new RocksCatalog(directory);
        Snapshot snapshot = closed.snapshot();
        closed.close();
        assertThatThrownBy(() -> snapshot.get(Table.OBJECT.key())).hasMessage("The store is closed.");
        assertThatThrownBy(closed::sync).hasMessage("The store is closed.");
        assertThat(closed.fault()).isNull();
        snapshot.close();
    }

    @Test
    void aSnapshotThatWasClosedIsAnErrorAndNotACrash(@TempDir Path directory) {
        try (Catalog catalog = new RocksCatalog(directory)) {
            Snapshot snapshot = catalog.snapshot();
            snapshot.close();
            assertThatThrownBy(() -> snapshot.get(Table.OBJECT.key())).hasMessage("The snapshot is closed.");
        }
    }
}
