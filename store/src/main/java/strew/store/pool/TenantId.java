package strew.store.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/// The tenant that a chunk belongs to, as the index and the packs' tables record it.
public record TenantId(long number) {
    public static TenantId named(String name) {
        return new TenantId(Hashing.sha256().hashString(name, UTF_8).asLong());
    }
}
