package strew.store.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.HexFormat;
import java.util.NavigableMap;
import java.util.TreeMap;
import strew.keyservice.formula.Formula;
import strew.store.access.Revocation;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.objects.BucketRecord;
import strew.store.objects.Roots;

/// A published bucket's key states, each encrypted for the kits that had access while it was the present one.
public final class SharedStates {
    /// Each costs every refresh its bytes. The older ones serve only kits that were revoked long ago.
    private static final int KEPT = 32;

    /// `readers` is the hash of the formula.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record Shared(String readers, byte[] ciphertext) {}

    private SharedStates() {}

    /// Encrypts the present state for those who have access now, unless that is done. Winds a spent key first.
    static void update(Transaction transaction, Roots roots, BucketRecord known) {
        BucketRecord bucket = roots.forPublishing(transaction, known);
        int version = bucket.keys().version();
        Formula readers = Revocation.readers(transaction, bucket);
        String hash = Hashing.sha256().hashString(readers.toString(), UTF_8).toString();
        Key key = bucket.sharedStates().withInt(version);
        Shared shared = transaction.read(key, Shared.class);
        if (shared == null || !shared.readers().equals(hash)) {
            byte[] context = Head.stateContext(HexFormat.of().toHexDigits(bucket.id()), version);
            byte[] ciphertext = roots.authority()
                    .ensure(bucket.keys().authority())
                    .share(roots.publishedState(bucket, version), readers, context);
            dropBelow(transaction, bucket, version - KEPT);
            transaction.put(key, new Shared(hash, ciphertext));
        }
    }

    public static void dropBelow(Transaction transaction, BucketRecord bucket, int version) {
        for (Row row : transaction.rows(bucket.sharedStates())) {
            if (row.key().after(bucket.sharedStates()).getInt() < version) {
                transaction.delete(row.key());
            }
        }
    }

    /// The ciphertexts, by version.
    static NavigableMap<Integer, byte[]> of(View catalog, BucketRecord bucket) {
        NavigableMap<Integer, byte[]> states = new TreeMap<>();
        catalog.rows(bucket.sharedStates())
                .forEach(row -> states.put(
                        row.key().after(bucket.sharedStates()).getInt(),
                        row.as(Shared.class).ciphertext()));
        return states;
    }
}
