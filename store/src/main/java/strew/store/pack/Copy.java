package strew.store.pack;

import java.util.List;
import strew.store.pool.TenantId;

/// One copy of a chunk, as the index stores it. [ChunkLocator] joins it to its pack.
///
/// @param ordinal its place in the pack's table
/// @param owners the tenants whose writes may skip it
record Copy(PackId pack, int ordinal, int offset, int length, List<TenantId> owners) {
    Copy ownedBy(List<TenantId> tenants) {
        return new Copy(pack, ordinal, offset, length, tenants);
    }
}
