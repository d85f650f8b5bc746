package strew.store.admin;

/// The store's administration.
public record Admin(
        Users users,
        Tenants tenants,
        BucketSettings buckets,
        Kits kits,
        Tokens tokens,
        AuditLog audit,
        Machines machines,
        JobLog jobs,
        AlertLog alerts,
        CloudPrices prices) {}
