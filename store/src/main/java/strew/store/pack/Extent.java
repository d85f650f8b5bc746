package strew.store.pack;

import java.util.List;
import strew.store.pool.TenantId;

/// One copy of a chunk, in a live pack. Its shares have the same offset and length in each of the pack's blobs.
///
/// @param ordinal its place in the pack's table
/// @param owners the tenants whose writes may deduplicate against it
public record Extent(Pack pack, int ordinal, int offset, int length, List<TenantId> owners) {
    public int end() {
        return offset + length;
    }
}
