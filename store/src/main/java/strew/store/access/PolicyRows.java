package strew.store.access;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import org.jspecify.annotations.Nullable;
import strew.keyservice.formula.Formula;
import strew.store.StoreException;
import strew.store.admin.Policy;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Transaction;
import strew.store.objects.BucketRecord;

/// The buckets' policies in the catalog.
public final class PolicyRows {
    private static final int CACHED_CHARACTERS = 4 << 20;
    private static final LoadingCache<String, Formula> PARSED = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHED_CHARACTERS)
            .<String, Formula>weigher((text, _) -> 64 + text.length())
            .build(Formula::parse);

    @StoredRecord(version = 1)
    record Stored(@Nullable String read, @Nullable String write) {}

    private PolicyRows() {}

    public static Policy of(Lookup catalog, BucketRecord bucket) {
        Stored stored = catalog.read(bucket.policy(), Stored.class);
        return stored == null ? Policy.OWNER_ONLY : new Policy(parse(stored.read()), parse(stored.write()));
    }

    static void store(Transaction transaction, BucketRecord bucket, Policy policy) {
        if (policy.equals(Policy.OWNER_ONLY)) {
            transaction.delete(bucket.policy());
        } else {
            transaction.put(bucket.policy(), new Stored(text(policy.read()), text(policy.write())));
        }
    }

    private static @Nullable Formula parse(@Nullable String text) {
        return text == null ? null : PARSED.get(text);
    }

    private static @Nullable String text(@Nullable Formula formula) {
        String text = formula == null ? null : formula.toString();
        try {
            var _ = parse(text); // Written out, it may be past a limit that the text as typed was not.
        } catch (IllegalArgumentException e) {
            throw StoreException.refused("%s", e.getMessage());
        }
        return text;
    }
}
