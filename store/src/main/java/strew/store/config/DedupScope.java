package strew.store.config;

/// Which tenants' data a write is deduplicated against.
public enum DedupScope {
    /// Only its own tenant's, so that its timing says nothing of other tenants' data.
    TWO_STAGE,
    /// Anyone's.
    GLOBAL,
    /// Only its own tenant's, and tenants never share a chunk.
    TENANT
}
