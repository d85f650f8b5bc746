package strew.store.block;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import strew.codec.deflate.DeflateSettings;
import strew.codec.deflate.Section;
import strew.codec.deflate.Sectioner;
import strew.store.block.Neighbours.Place;
import strew.store.chunk.HashedChunk;

/// Stands before a [BlockWriter] for one stream, and gives it the DEFLATE in that as sections.
public final class SectionWriter {
    /// A chunk, where the store has it, and how many bytes follow it in its batch.
    private record Matched(HashedChunk chunk, @Nullable Place place, int following) {}

    private final BlockWriter blocks;
    private final Sectioner<Matched> sectioner;

    /// Begins a stream.
    ///
    /// @param expectedSize of the stream, or −1
    /// @param hasMemory is asked for [DeflateSettings#memoryToWrite] at each DEFLATE stream, until it agrees
    public SectionWriter(BlockWriter blocks, DeflateSettings settings, long expectedSize, BooleanSupplier hasMemory) {
        this.blocks = blocks;
        this.sectioner = new Sectioner<>(settings, expectedSize, hasMemory, new Sectioner.Output<>() {
            @Override
            public void plain(byte[] bytes, int offset, Matched matched) {
                blocks.put(bytes, offset, matched.chunk(), matched.place(), matched.following());
            }

            @Override
            public void section(Section section) {
                blocks.put(section);
            }
        });
    }

    /// As [BlockWriter#add]. The chunks are looked up as they are first, since the store may have them so.
    public int add(byte[] bytes, int offset, List<HashedChunk> batch, boolean last, boolean mayLeave) {
        return blocks.add(
                bytes,
                offset,
                batch,
                last,
                mayLeave,
                (from, at, chunk, place, following) ->
                        sectioner.add(from, at, chunk.line(), place != null, new Matched(chunk, place, following)));
    }

    /// Call it at the end of the stream.
    public void finish() {
        sectioner.finish();
        blocks.advance();
    }
}
