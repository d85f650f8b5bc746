package strew.store.runtime;

import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;

/// A flat directory on the gateway's own disk. It is made by the first write.
public interface Folder {
    /// Returns once the file would survive a power cut. A crash before that may leave a part of it.
    void write(String name, BlobContent content) throws IOException;

    /// Reads exactly `length` bytes, or gives null if there is no such file.
    byte @Nullable [] read(String name, int offset, int length) throws IOException;

    /// Zero if there is no such file.
    long size(String name);

    /// A power cut may undo this.
    void delete(String name) throws IOException;

    /// The files' names. The caller closes the stream.
    Stream<String> list() throws IOException;

    /// The bytes that are free on its disk.
    long free();
}
