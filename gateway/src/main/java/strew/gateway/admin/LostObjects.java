package strew.gateway.admin;

import com.google.common.collect.Streams;
import com.google.common.io.FileBackedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.Page;
import strew.store.Maintenance.LostObject;
import tools.jackson.databind.MappingIterator;

/// The objects that one scrub found lost. They may be all of a store's, so a long list goes to a temporary file.
final class LostObjects implements AutoCloseable {
    private static final int MARK_EVERY = 500;
    private static final int MOST_BYTES_IN_MEMORY = 128 << 10;

    private final FileBackedOutputStream spool = new FileBackedOutputStream(MOST_BYTES_IN_MEMORY);
    private final List<Long> marks = new ArrayList<>();
    private long count;
    private long bytes;

    synchronized void add(LostObject object) {
        byte[] json = Json.MAPPER.writeValueAsBytes(object);
        try {
            spool.write(json);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the list of lost objects: " + e.getMessage() + ".", e);
        }
        if (count++ % MARK_EVERY == 0) {
            marks.add(bytes);
        }
        bytes += json.length;
    }

    /// Up to `limit` objects, after the first `from`.
    synchronized Page<LostObject> page(long from, int limit) throws IOException {
        if (from >= count) {
            return new Page<>(List.of(), null);
        }
        long start = marks.get((int) (from / MARK_EVERY));
        try (InputStream json = spool.asByteSource().slice(start, bytes - start).openStream();
                MappingIterator<LostObject> objects =
                        Json.MAPPER.readerFor(LostObject.class).readValues(json)) {
            List<LostObject> items =
                    Streams.stream(objects).skip(from % MARK_EVERY).limit(limit).toList();
            return new Page<>(items, from + limit < count ? String.valueOf(from + limit) : null);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        count = 0;
        spool.reset();
    }
}
