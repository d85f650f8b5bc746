package strew.store.pack;

import strew.codec.ChunkId;
import strew.codec.ChunkSet;
import strew.codec.Slice;

/// Some chunks of one block, which must all come from one copy.
public record Need(ChunkId id, ChunkSet chunks) {
    public static Need of(Slice slice) {
        return new Need(slice.block().secret().id(), slice.chunks());
    }
}
