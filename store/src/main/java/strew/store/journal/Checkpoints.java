package strew.store.journal;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalClouds;
import strew.store.journal.log.Position;
import strew.store.journal.log.RowChange;
import strew.store.runtime.Host;

/// Writes a durable state of the catalog to the clouds whole, so that the segments before it can go.
final class Checkpoints {
    private Checkpoints() {}

    /// The random part keeps a second try at one position from reusing a name.
    static String newName(Host host, Position position) {
        return CheckpointManifest.PREFIX + position.text() + "-"
                + HexFormat.of().toHexDigits(host.random().nextLong()) + CheckpointManifest.SUFFIX;
    }

    /// Puts a checkpoint on a quorum, and gives its bytes on each cloud.
    static long write(JournalClouds clouds, String name, ReadView state) {
        Iterator<Row> rows = Iterables.concat(Arrays.stream(Table.values())
                        .filter(Table::journalled)
                        .map(table -> state.view().rows(table.key()))
                        .toList())
                .iterator();
        long written = 0;
        int parts = 0;
        while (rows.hasNext()) {
            written += put(clouds, CheckpointManifest.partName(name, parts++), nextPart(rows));
        }
        return written + put(clouds, name, new CheckpointManifest(state.link(), parts));
    }

    private static CheckpointManifest.Rows nextPart(Iterator<Row> rows) {
        List<RowChange> part = new ArrayList<>();
        for (long bytes = 0;
                rows.hasNext() && bytes < CheckpointManifest.PART_BYTES;
                bytes += part.getLast().weight()) {
            Row row = rows.next();
            part.add(new RowChange(row.key().bytes(), row.value()));
        }
        return new CheckpointManifest.Rows(part);
    }

    private static int put(JournalClouds clouds, String name, Object record) {
        byte[] sealed = clouds.seal(name, record);
        clouds.write(name, sealed);
        return sealed.length;
    }
}
