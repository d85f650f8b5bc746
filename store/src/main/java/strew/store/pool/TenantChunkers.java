package strew.store.pool;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.util.Set;
import strew.codec.chunking.Chunker;
import strew.codec.chunking.Chunkers;
import strew.codec.deflate.DeflateSettings;
import strew.store.keys.Keyring;

/// A pool's chunkers. Tenants that are kept apart have a seed each, so none can work out where another's data is cut.
final class TenantChunkers {
    /// Each takes a few KiB.
    private static final int MOST_CACHED = 1024;

    private record Seeded(Chunker chunker, DeflateSettings deflate) {}

    private final PoolRecord record;
    private final Keyring keyring;
    private final Set<Long> sharedSeedTenants;
    private final Seeded shared;
    private final Cache<TenantId, Seeded> own = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MOST_CACHED)
            .build();

    TenantChunkers(PoolRecord record, Keyring keyring) {
        this.record = record;
        this.keyring = keyring;
        this.sharedSeedTenants = Set.copyOf(requireNonNull(record.sharedSeedTenants(), "the pool is not upgraded"));
        this.shared = seeded(keyring.chunkerSeed(record.chunkerSalt()));
    }

    private Seeded seeded(byte[] seed) {
        Chunker chunker = Chunkers.named(record.chunker(), record.chunkSize(), seed);
        return new Seeded(chunker, new DeflateSettings(record.chunkSize(), chunker.maxLength(), seed));
    }

    Chunker of(TenantId tenant) {
        return seededFor(tenant).chunker();
    }

    DeflateSettings deflateOf(TenantId tenant) {
        return seededFor(tenant).deflate();
    }

    private Seeded seededFor(TenantId tenant) {
        return hasOwnSeed(tenant) ? own.get(tenant, _ -> seeded(seedOf(tenant))) : shared;
    }

    byte[] seedOf(TenantId tenant) {
        byte[] scope = hasOwnSeed(tenant) ? Longs.toByteArray(tenant.number()) : new byte[0];
        return keyring.chunkerSeed(Bytes.concat(record.chunkerSalt(), scope));
    }

    /// The same under every seed.
    int maxLength() {
        return shared.chunker().maxLength();
    }

    /// The same under every seed.
    long memoryToReadSection() {
        return shared.deflate().memoryToRead();
    }

    private boolean hasOwnSeed(TenantId tenant) {
        return record.tenantsApart() && !sharedSeedTenants.contains(tenant.number());
    }
}
