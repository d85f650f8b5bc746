package strew.store.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// Groups of users that deduplicate together and share a quota. A bucket counts against its owner's tenant.
public interface Tenants {
    /// `usedBytes` is the size of its objects and of its open uploads' parts, before deduplication.
    record Tenant(String name, @Nullable Long quotaBytes, long usedBytes, String revision) {}

    Tenant get(String name);

    @Nullable
    Tenant find(String name);

    List<Tenant> list(String after, int max);

    /// Creates the tenant if it is new. Null is no limit. A quota below what is used only stops growth.
    Tenant setQuota(String name, @Nullable Long quotaBytes);

    /// Removes a tenant that has no user and no bucket.
    void remove(String name);
}
