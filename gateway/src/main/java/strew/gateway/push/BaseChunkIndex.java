package strew.gateway.push;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import strew.codec.ChunkRef;
import strew.gateway.s3.protocol.PushProtocol;

/// An index of the chunks in a push's bases: existing objects that the user may read, from which ranges can be copied.
///
/// A table of 16 bytes a slot, since a base may have millions of chunks. It keeps only 8 bytes of a label: a wrong
/// match fails the gateway's check of the whole labels, and costs only sending that part in full.
final class BaseChunkIndex {
    static final long ABSENT = -1;

    private static final int MOST_SLOTS =
            Integer.highestOneBit((int) Math.min(1 << 26, Runtime.getRuntime().maxMemory() / 64));

    private final List<S3Location> objects = new ArrayList<>();
    private long[] keys = new long[64];
    private long[] places = new long[64];
    private int count;
    private boolean overflowed;

    /// Fetches an object's chunk list from the server.
    void add(PushClient remote, S3Location object) throws IOException {
        long base = (long) objects.size() << PushProtocol.OFFSET_BITS;
        remote.post(object, Map.of(PushProtocol.PARAMETER, "chunks"), PushClient.BINARY, new byte[0], answer -> {
            if (base == (long) objects.size() << PushProtocol.OFFSET_BITS) {
                objects.add(object);
            }
            var in = new BufferedInputStream(answer);
            byte[] label = new byte[ChunkRef.LABEL_BYTES];
            for (long offset = 0; !overflowed && in.readNBytes(label, 0, label.length) == label.length; ) {
                put(keyOf(label), base | offset);
                offset += ByteBuffer.wrap(label).getInt(label.length - Integer.BYTES);
            }
            return object;
        });
    }

    /// Whether some chunks were left out, for want of memory.
    boolean overflowed() {
        return overflowed;
    }

    boolean isEmpty() {
        return count == 0;
    }

    /// The value of the `bases` query parameter.
    String parameter() {
        return objects.stream().map(S3Location::path).collect(Collectors.joining(","));
    }

    /// A base's number in the top byte, and an offset in the rest; or `ABSENT`.
    long find(byte[] label) {
        int slot = slotOf(keyOf(label));
        return keys[slot] == 0 ? ABSENT : places[slot];
    }

    private void put(long key, long place) {
        if (count >= keys.length / 4 * 3) {
            overflowed = keys.length >= MOST_SLOTS;
            if (overflowed) {
                return;
            }
            grow();
        }
        int slot = slotOf(key);
        if (keys[slot] == 0) {
            keys[slot] = key;
            places[slot] = place;
            count++;
        }
    }

    private void grow() {
        long[] oldKeys = keys;
        long[] oldPlaces = places;
        keys = new long[2 * oldKeys.length];
        places = new long[keys.length];
        count = 0;
        for (int slot = 0; slot < oldKeys.length; slot++) {
            if (oldKeys[slot] != 0) {
                put(oldKeys[slot], oldPlaces[slot]);
            }
        }
    }

    private int slotOf(long key) {
        int slot = (int) key & (keys.length - 1);
        while (keys[slot] != 0 && keys[slot] != key) {
            slot = (slot + 1) & (keys.length - 1);
        }
        return slot;
    }

    /// Never 0, which marks a free slot.
    private static long keyOf(byte[] label) {
        return ByteBuffer.wrap(label).getLong() | Long.MIN_VALUE;
    }
}
