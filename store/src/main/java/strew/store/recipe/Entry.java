package strew.store.recipe;

import static com.google.common.base.Preconditions.checkState;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import strew.codec.ChunkId;
import strew.codec.ChunkRef;
import strew.store.catalog.Records;

/// A reference to a chunk, and so to all that is below it in the recipe tree.
///
/// @param height 0 for data, and for a recipe chunk one more than its highest entry
/// @param span how many of the object's bytes it stands for
public record Entry(int height, ChunkRef ref, long span) {
    private static final int MAX_BYTES = 1 + ChunkRef.BYTES + Long.BYTES;
    private static final byte VERSION = 1;

    public static Entry ofData(ChunkRef ref) {
        return new Entry(0, ref, ref.length());
    }

    public static List<ChunkId> ids(List<Entry> entries) {
        return entries.stream().map(entry -> entry.ref.secret().id()).toList();
    }

    /// A recipe chunk's bytes. A root is stored as a node of one entry.
    public static byte[] encodeNode(List<Entry> entries) {
        ByteBuffer out =
                ByteBuffer.allocate(2 + entries.size() * MAX_BYTES).put(VERSION).put((byte) heightAbove(entries));
        for (Entry entry : entries) {
            entry.ref.write(out.put((byte) entry.height));
            if (entry.height > 0) {
                out.putLong(entry.span);
            }
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    /// Reads bytes that have passed their check.
    public static List<Entry> decodeNode(byte[] node) {
        ByteBuffer in = ByteBuffer.wrap(node);
        Records.checkVersion(in.get(), VERSION, "A recipe");
        int above = in.get();
        List<Entry> entries = new ArrayList<>();
        while (in.hasRemaining()) {
            int height = in.get();
            ChunkRef ref = ChunkRef.read(in);
            entries.add(new Entry(height, ref, height > 0 ? in.getLong() : ref.length()));
        }
        checkState(heightAbove(entries) == above, "a recipe chunk is not as high as it says");
        return entries;
    }

    static int heightAbove(List<Entry> entries) {
        return 1 + entries.stream().mapToInt(Entry::height).max().orElse(0);
    }

    /// Whether a node may end here. It depends on the secret alone, so that an edit moves no other node's ends.
    boolean endsNode() {
        ByteBuffer bytes = ByteBuffer.allocate(ChunkRef.BYTES);
        ref.write(bytes);
        return (bytes.get(0) & 31) == 0;
    }
}
