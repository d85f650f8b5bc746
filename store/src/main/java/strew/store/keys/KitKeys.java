package strew.store.keys;

import java.util.Optional;
import strew.keyservice.abe.UserKey;
import strew.keyservice.frame.UnreadableException;
import strew.keyservice.regression.KeyState;
import strew.keyservice.regression.Unwinder;
import strew.store.StoreException;
import strew.store.catalog.Records;
import strew.store.catalog.StoredRecord;
import strew.store.runtime.Host;

/// The keys in a restore kit. None of them is one of the store's own.
public final class KitKeys {
    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record Stored(byte[] storeId, byte[] userKey, byte[] unwinder, byte[] verifyingKey, byte[] coverKey) {}

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record Signed(byte[] content, byte[] signature) {}

    private final Host host;
    private final Stored stored;
    private final UserKey userKey;
    private final Unwinder unwinder;

    public KitKeys(Host host, byte[] encoded) {
        this.host = host;
        try {
            this.stored = Records.decode(encoded, Stored.class);
            this.userKey = UserKey.decode(stored.userKey());
            this.unwinder = Unwinder.decode(stored.unwinder());
        } catch (StoreException newer) {
            throw newer;
        } catch (UnreadableException e) {
            throw StoreException.refused("The kit's keys cannot be used. %s", e.getMessage());
        } catch (RuntimeException _) {
            throw StoreException.refused("The kit's keys are damaged: ask for a new kit.");
        }
    }

    /// Opens what [AuthorityKeys#publish] made.
    public byte[] openPublished(String name, byte[] blob) throws BrokenSealException {
        Signed signed;
        try {
            signed = Records.decode(sealer(stored.coverKey()).open(name, blob), Signed.class);
        } catch (RuntimeException _) {
            throw BrokenSealException.ofDamage(); // Another kit's holder could have sealed it.
        }
        if (!Signatures.verify(stored.verifyingKey(), name, signed.content(), signed.signature())) {
            throw BrokenSealException.ofDamage();
        }
        return signed.content();
    }

    /// Opens what [AuthorityKeys#share] made, if this kit's attributes satisfy its formula.
    public Optional<KeyState> open(byte[] sharedState, byte[] context) {
        return userKey.decrypt(sharedState, context).map(KeyState::decode);
    }

    public KeyState unwind(KeyState state) {
        return unwinder.unwind(state);
    }

    public Sealer sealer(byte[] key) {
        return Sealer.under(host, stored.storeId(), key);
    }
}
