package strew.store.objects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.journal.Ledger;
import strew.store.keys.AuthorityKeys;
import strew.store.keys.KeyRoster;
import strew.store.keys.Keyring;
import strew.store.runtime.Host;

/// Keeps the [AuthorityKeys] in the catalog. They are slow to make and most stores never rekey, so they are made when
/// first needed.
///
/// Retiring a key begins a new generation of them. The earlier ones stay, only to unwind the states that they wound.
public final class CatalogAuthorityKeys {
    private final Host host;
    private final Ledger ledger;
    private final Keyring keyring;
    private final Map<Integer, Supplier<byte[]>> fresh = new ConcurrentHashMap<>();
    private final Map<Integer, AuthorityKeys> opened = new ConcurrentHashMap<>();

    public CatalogAuthorityKeys(Host host, Ledger ledger, Keyring keyring) {
        this.host = host;
        this.ledger = ledger;
        this.keyring = keyring;
    }

    /// The newest state of the catalog that keeps them.
    public Lookup catalog() {
        return ledger.local();
    }

    public int presentGeneration() {
        return KeyRoster.stored(ledger.local()).authority();
    }

    /// The keys, which reach the clouds no later than any transaction that uses them.
    ///
    /// New ones get a transaction of their own, and are read back: keys that lost a race must never wind a state.
    public AuthorityKeys ensure(int generation) {
        Key key = key(generation);
        if (!opened.containsKey(generation) && ledger.local().get(key) == null) {
            byte[] made = fresh.computeIfAbsent(generation, _ -> Suppliers.memoize(() -> AuthorityKeys.generate(host)))
                    .get();
            byte[] sealed = keyring.sealer().seal(name(generation), made);
            ledger.commitChangeLocally(
                    transaction -> transaction.write(key, requireNonNullElse(transaction.get(key), sealed)));
        }
        return require(generation);
    }

    /// For where something shows that they exist.
    public AuthorityKeys require(int generation) {
        AuthorityKeys keys = opened.get(generation);
        if (keys == null) {
            byte[] sealed = requireNonNull(ledger.local().get(key(generation)));
            keys = new AuthorityKeys(host, keyring, keyring.sealer().openOwn(name(generation), sealed));
            opened.put(generation, keys);
        }
        return keys;
    }

    private static String name(int generation) {
        return generation == 0 ? "authority" : "authority/" + generation;
    }

    private static Key key(int generation) {
        return Table.SETTING.key().with(name(generation));
    }
}
