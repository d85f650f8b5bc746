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
import tools.jackson.databind.MappingIterator;

/// A list that a job reports. It may name all of a store's objects, so a long one goes to a temporary file.
final class SpooledList<T> implements AutoCloseable {
    private static final int MARK_EVERY = 500;
    private static final int MOST_BYTES_IN_MEMORY = 128 << 10;

    private final FileBackedOutputStream spool = new FileBackedOutputStream(MOST_BYTES_IN_MEMORY);
    private final List<Long> marks = new ArrayList<>();
    private final Class<T> type;
    private final long mostBytes;
    private long count;
    private long bytes;

    /// Items that come after the first `mostBytes` of JSON are left out.
    SpooledList(Class<T> type, long mostBytes) {
        this.type = type;
        this.mostBytes = mostBytes;
    }

    synchronized void add(T object) {
        if (bytes >= mostBytes) {
            return;
        }
        byte[] json = Json.MAPPER.writeValueAsBytes(object);
        try {
            spool.write(json);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the job's list: " + e.getMessage() + ".", e);
        }
        if (count++ % MARK_EVERY == 0) {
            marks.add(bytes);
        }
        bytes += json.length;
    }

    /// Up to `limit` objects, after the first `from`.
    synchronized Page<T> page(long from, int limit) throws IOException {
        if (from >= count) {
            return new Page<>(List.of(), null);
        }
        long start = marks.get((int) (from / MARK_EVERY));
        try (InputStream json = spool.asByteSource().slice(start, bytes - start).openStream();
                MappingIterator<T> objects = Json.MAPPER.readerFor(type).readValues(json)) {
            List<T> items =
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
