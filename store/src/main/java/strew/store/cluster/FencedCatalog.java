package strew.store.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Snapshot;

/// Makes each of a gateway's batches conditional on its still being a member.
record FencedCatalog(Catalog inner, Key member, Runnable onExpelled) implements Catalog {
    static final byte[] PRESENT = {};

    @Override
    public boolean apply(Batch batch) {
        if (inner.apply(batch.expect(member, PRESENT))) {
            return true;
        }
        requireMember();
        return false;
    }

    void requireMember() {
        if (inner.get(member) == null) {
            onExpelled.run();
            throw new StoreException(
                    StoreException.Reason.UNAVAILABLE, "This gateway has lost its place among the others.");
        }
    }

    @Override
    public byte @Nullable [] get(Key key) {
        return inner.get(key);
    }

    @Override
    public List<byte @Nullable []> getAll(List<Key> keys) {
        return inner.getAll(keys);
    }

    @Override
    public List<Row> scan(Key from, Key to, int limit) {
        return inner.scan(from, to, limit);
    }

    @Override
    public Snapshot snapshot() {
        return inner.snapshot();
    }

    @Override
    public void sync() {
        inner.sync();
    }

    @Override
    public FencedCatalog urgent() {
        return new FencedCatalog(inner.urgent(), member, onExpelled);
    }

    @Override
    public long swaps() {
        return inner.swaps();
    }

    @Override
    public long disruptions() {
        return inner.disruptions();
    }

    @Override
    public void close() {
        inner.close();
    }
}
