package strew.store.journal.log;

import com.google.common.primitives.Bytes;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;

/// A cloud in memory that a test can take down, fill or edit.
public final class MemoryCloud implements Cloud {
    public final NavigableMap<String, byte[]> blobs = new ConcurrentSkipListMap<>();
    public volatile boolean full;
    volatile boolean down;

    public List<String> names(String prefix) {
        return blobs.keySet().stream().filter(name -> name.startsWith(prefix)).toList();
    }

    @Override
    public String put(String name, BlobContent content) throws CloudException {
        requireUp();
        if (full) {
            throw new CloudException(CloudException.Kind.FULL, "no space");
        }
        blobs.put(name, Bytes.concat(content.pieces().toArray(byte[][]::new)));
        return null;
    }

    @Override
    public byte[] get(String name, long offset, int length) {
        throw new UnsupportedOperationException("The journal reads whole blobs.");
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        requireUp();
        byte[] blob = blobs.get(name);
        if (blob == null) {
            throw new CloudException(CloudException.Kind.NOT_FOUND, name);
        }
        return blob.clone();
    }

    @Override
    public BlobPage list(String prefix, String token) throws CloudException {
        requireUp();
        return new BlobPage(
                blobs.entrySet().stream()
                        .filter(blob -> blob.getKey().startsWith(prefix))
                        .map(blob -> new BlobInfo(blob.getKey(), blob.getValue().length, Instant.EPOCH, null))
                        .toList(),
                null);
    }

    @Override
    public void delete(String name) throws CloudException {
        requireUp();
        blobs.remove(name);
    }

    @Override
    public void close() {}

    private void requireUp() throws CloudException {
        if (down) {
            throw new CloudException(CloudException.Kind.TRANSIENT, "down");
        }
    }
}
