package strew.keyservice.segment;

import java.io.IOException;
import strew.keyservice.KeySource;

/// REED's one key a segment, which makes a slow source affordable. Each chunk still gets its own secret from that key.
public final class SegmentKeys implements KeySource {
    private final KeySource source;

    public SegmentKeys(KeySource source) {
        this.source = source;
    }

    @Override
    public byte[] keys(byte[] requests) throws IOException {
        return keysFor(NO_TENANT, requests);
    }

    @Override
    public byte[] keysFor(long tenant, byte[] requests) throws IOException {
        byte[] key = source.keysFor(tenant, Segments.least(requests));
        byte[] keys = new byte[requests.length];
        for (int at = 0; at < keys.length; at += BYTES) {
            System.arraycopy(key, 0, keys, at, BYTES);
        }
        return keys;
    }

    @Override
    public boolean keysSegments() {
        return true;
    }

    @Override
    public void close() {
        source.close();
    }
}
