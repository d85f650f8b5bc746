package strew.store.setup;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import strew.store.catalog.View;
import strew.store.objects.Inventory;
import strew.store.pool.PoolRecord;

/// Upgrades a pool of format 1, where tenants that were kept apart still had one chunker seed.
///
/// Under another seed a tenant's chunks would no longer match those it has stored, so those with data keep this one.
final class SharedSeeds {
    private SharedSeeds() {}

    /// Only reads. The result is journalled before any write that relies on it, so a crash leaves nothing half done.
    static PoolRecord upgrade(View catalog, PoolRecord pool) {
        if (pool.sharedSeedTenants() != null) {
            return pool;
        }
        SortedSet<Long> tenants = new TreeSet<>();
        if (pool.tenantsApart()) {
            for (Inventory.Item item : Inventory.of(catalog)) {
                if (item.record().pool() == pool.id() && item.record().size() > 0) {
                    tenants.add(item.record().tenant());
                }
            }
        }
        return pool.withSharedSeedTenants(List.copyOf(tenants));
    }
}
