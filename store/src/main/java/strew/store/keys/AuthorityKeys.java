package strew.store.keys;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import java.util.Set;
import java.util.function.Supplier;
import strew.keyservice.abe.Authority;
import strew.keyservice.abe.Serials;
import strew.keyservice.formula.Formula;
import strew.keyservice.regression.KeyState;
import strew.keyservice.regression.Unwinder;
import strew.keyservice.regression.Winder;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.runtime.Host;

/// The keys with which a store advances its buckets' key states (key regression), and shares them with kits.
public final class AuthorityKeys {
    private static final int KEY_BYTES = 32;

    /// `coverKey` is in every kit, and hides the formulas from the clouds.
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record Stored(byte[] winder, byte[] attributeSeed, Signatures.Pair signing, byte[] coverKey) {}

    private final Host host;
    private final byte[] storeId;
    private final Stored stored;
    private final Winder winder;
    private final Unwinder unwinder;
    private final Supplier<Authority> attributes;

    public AuthorityKeys(Host host, Keyring keyring, byte[] encoded) {
        this.host = host;
        this.storeId = keyring.storeIdBytes();
        this.stored = Records.decode(encoded, Stored.class);
        this.winder = Winder.decode(stored.winder());
        this.unwinder = winder.unwinder();
        this.attributes = Suppliers.memoize(() -> Authority.fromSeed(stored.attributeSeed()));
    }

    /// New keys, encoded. Finding the RSA key's primes takes a second or so.
    public static byte[] generate(Host host) {
        return Records.encode(new Stored(
                host.newWinder().encode(),
                host.randomBytes(KEY_BYTES),
                Signatures.generate(),
                host.randomBytes(KEY_BYTES)));
    }

    public KeyState wind(KeyState state) {
        return winder.wind(state);
    }

    public KeyState unwind(KeyState state) {
        return unwinder.unwind(state);
    }

    /// Encrypts a state for the kits whose attributes satisfy a formula.
    public byte[] share(KeyState state, Formula readers, byte[] context) {
        return attributes.get().encrypt(readers, state.encode(), context, host.random());
    }

    /// Signs a blob, since any kit could seal one, and then seals it for every kit.
    public byte[] publish(String name, byte[] content) {
        var signed =
                new KitKeys.Signed(content, Signatures.sign(stored.signing().secret(), name, content));
        return sealer(stored.coverKey()).seal(name, Records.encode(signed));
    }

    /// A sealer under this key.
    public Sealer sealer(byte[] key) {
        return Sealer.under(host, storeId, key);
    }

    /// A kit's keys, encoded.
    public byte[] kit(Set<String> userAttributes, int serial) {
        Set<String> all = Sets.union(userAttributes, Serials.attributes(serial));
        return Records.encode(new KitKeys.Stored(
                storeId,
                attributes.get().issue(all, host.random()).encode(),
                unwinder.encode(),
                stored.signing().verifying(),
                stored.coverKey()));
    }
}
