package strew.store.access;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.keyservice.formula.Formula;
import strew.store.Plurals;
import strew.store.StoreException;
import strew.store.admin.Revision;
import strew.store.admin.User;
import strew.store.admin.Users;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.journal.Ledger;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Keyring;
import strew.store.objects.BucketRecord;
import strew.store.objects.TenantRecord;
import strew.store.runtime.Host;
import strew.store.usage.StoreClock;

/// Users and their keys, in the catalog.
public final class CatalogUsers implements Users {
    private static final int MOST_KEYS = 8;

    @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
    @StoredRecord(version = 1)
    record StoredKey(String user, byte[] sealedSecret) {}

    private final Host host;
    private final StoreClock clock;
    private final Ledger ledger;
    private final Keyring keyring;
    private final KeyUse use;

    public CatalogUsers(Host host, StoreClock clock, Ledger ledger, Keyring keyring, KeyUse use) {
        this.host = host;
        this.clock = clock;
        this.ledger = ledger;
        this.keyring = keyring;
        this.use = use;
    }

    @Override
    public User add(
            String name, @Nullable String email, @Nullable String tenant, Set<String> attributes, KeyPair keys) {
        UserRecord user = newRecord(name, email, tenant, attributes, keys);
        return ledger.commit(transaction -> add(transaction, user, tenant == null, keys));
    }

    UserRecord newRecord(
            String name, @Nullable String email, @Nullable String tenant, Set<String> attributes, KeyPair keys) {
        UserRecord user = new UserRecord(
                NameRules.name("A user's name", name),
                NameRules.email(email),
                NameRules.name("A tenant's name", tenant == null ? name : tenant),
                NameRules.attributes(attributes),
                clock.now().toEpochMilli(),
                List.of(),
                List.of(),
                null);
        NameRules.check(keys);
        NameRules.requireDistinct(ledger.local(), Table.USER, "user", user.name());
        if (ledger.local().get(NameRules.key(Table.TENANT, user.tenant())) == null) {
            NameRules.requireDistinct(ledger.local(), Table.TENANT, "tenant", user.tenant());
        }
        return user;
    }

    User add(Transaction transaction, UserRecord user, boolean ownTenant, KeyPair keys) {
        if (user.name().equals(User.ROOT) || transaction.get(UserRecord.key(user.name())) != null) {
            throw NameRules.conflict("There is a user %s already.".formatted(user.name()));
        }
        NameReuse.checkUser(transaction, user.name());
        requireOwnEmail(transaction, user);
        if (ownTenant) {
            NameReuse.checkOwnTenant(transaction, user.tenant());
        }
        TenantRecord.ensure(transaction, user.tenant());
        return storeWithKey(transaction, user, keys).show();
    }

    @Override
    public User get(String name) {
        return show(ledger.readForClient(view -> UserRecord.require(view, name)));
    }

    private static UserRecord toChange(Transaction transaction, String name) {
        UserRecord user = UserRecord.require(transaction, name);
        Revision.check(user.revision(), "User " + name);
        return user;
    }

    private User show(UserRecord user) {
        return user.show(use::last);
    }

    @Override
    public void noteUse(String accessKey) {
        use.note(accessKey);
    }

    @Override
    public List<User> list(String after, int max) {
        return Lists.transform(
                ledger.readForClient(view -> NameRules.page(view, Table.USER, after, max, UserRecord.class)),
                this::show);
    }

    @Override
    public void setEmail(String name, @Nullable String email) {
        ledger.commitChange(transaction -> {
            UserRecord user = toChange(transaction, name).withEmail(NameRules.email(email));
            requireOwnEmail(transaction, user);
            user.store(transaction);
        });
    }

    /// An ACL may name a user by it.
    private static void requireOwnEmail(Transaction transaction, UserRecord user) {
        String email = user.email();
        for (UserRecord other : email == null ? List.<UserRecord>of() : UserRecord.all(transaction)) {
            if (!other.name().equals(user.name()) && requireNonNull(email).equalsIgnoreCase(other.email())) {
                throw NameRules.conflict("User %s has that email address.".formatted(other.name()));
            }
        }
    }

    @Override
    public Losses changeAttributes(String name, Set<String> give, Set<String> take) {
        Set<String> taken = take.stream().map(Formula::normalise).collect(Collectors.toSet());
        return ledger.commit(transaction -> {
            UserRecord before = toChange(transaction, name);
            // A misspelt attribute must not pass for one that has been taken.
            Set<String> lacking = Sets.difference(taken, before.attributes());
            if (!lacking.isEmpty()) {
                throw NameRules.conflict("User %s has no attribute %s."
                        .formatted(name, lacking.iterator().next()));
            }
            SortedSet<String> attributes =
                    NameRules.attributes(Sets.union(Sets.difference(before.attributes(), taken), give));
            return replace(
                    transaction,
                    before,
                    before.withAttributes(attributes)
                            .withKits(before.kits().stream()
                                    .filter(kit -> attributes.containsAll(kit.attributes()))
                                    .toList()));
        });
    }

    static Losses replace(Transaction transaction, UserRecord before, UserRecord after) {
        after.store(transaction);
        List<Integer> revoked = before.kits().stream()
                .filter(kit -> !after.kits().contains(kit))
                .map(UserRecord.Kit::serial)
                .toList();
        return new Losses(Revocation.afterChange(transaction, before, after), revoked, List.of());
    }

    @Override
    public Losses remove(String name, @Nullable String heir) {
        return ledger.commit(transaction -> {
            UserRecord user = toChange(transaction, name);
            List<String> rekeyed = Revocation.afterChange(transaction, user, null);
            transaction.delete(UserRecord.key(name));
            user.accessKeys().forEach(key -> drop(transaction, key.id()));
            transaction.write(BucketRecord.removedOwner(user.name()), new byte[0]);
            List<String> owned = new ArrayList<>();
            for (String bucket : rekeyed) {
                if (BucketRecord.require(transaction, bucket).owner().equals(user.name())) {
                    owned.add(bucket);
                }
            }
            handOver(transaction, user, owned, heir);
            return new Losses(rekeyed, Lists.transform(user.kits(), UserRecord.Kit::serial), owned);
        });
    }

    private static void handOver(Transaction transaction, UserRecord user, List<String> owned, @Nullable String heir) {
        if (heir == null) {
            if (!owned.isEmpty()) {
                throw NameRules.conflict("User %s owns %s, such as %s: name an heir."
                        .formatted(user.name(), Plurals.count(owned.size(), "bucket"), owned.getFirst()));
            }
        } else if (Formula.normalise(heir).equals(user.name())) {
            throw StoreException.refused("The buckets must go to another user than the one who is removed.");
        } else {
            Owner owner = Owner.require(transaction, heir);
            owned.forEach(bucket -> owner.take(transaction, BucketRecord.require(transaction, bucket))
                    .store(transaction));
        }
    }

    @Override
    public void addKey(String name, KeyPair keys) {
        NameRules.check(keys);
        ledger.commitChange(transaction -> storeWithKey(transaction, toChange(transaction, name), keys));
    }

    private UserRecord storeWithKey(Transaction transaction, UserRecord user, KeyPair keys) {
        String id = keys.accessKey();
        if (transaction.get(keyOf(id)) != null) {
            throw NameRules.conflict("That access key is in use.");
        }
        if (user.accessKeys().size() == MOST_KEYS) {
            throw NameRules.conflict("A user may have %d access keys: remove one first.".formatted(MOST_KEYS));
        }
        byte[] sealed = keyring.sealer().seal(sealName(id), keys.secretKey().getBytes(US_ASCII));
        transaction.put(keyOf(id), new StoredKey(user.name(), sealed));
        List<UserRecord.AccessKey> all = new ArrayList<>(user.accessKeys());
        all.add(new UserRecord.AccessKey(id, host.now().toEpochMilli()));
        UserRecord changed = user.withAccessKeys(all);
        changed.store(transaction);
        return changed;
    }

    @Override
    public void removeKey(String name, String accessKey) {
        ledger.commitChange(transaction -> {
            UserRecord user = UserRecord.require(transaction, name);
            List<UserRecord.AccessKey> rest = new ArrayList<>(user.accessKeys());
            if (!rest.removeIf(key -> key.id().equals(accessKey))) {
                // The message does not repeat it, in case it is the secret key.
                throw new StoreException(
                        StoreException.Reason.NOT_FOUND, "User %s has no such access key.".formatted(name));
            }
            user.withAccessKeys(rest).store(transaction);
            drop(transaction, accessKey);
        });
    }

    private static void drop(Transaction transaction, String accessKey) {
        transaction.delete(keyOf(accessKey));
        transaction.delete(KeyUse.key(accessKey));
    }

    @Override
    public byte[] sealFor(String name, String purpose, byte[] secret) {
        return keyring.sealer().seal(keptName(name, purpose), secret);
    }

    @Override
    public byte @Nullable [] openFor(String name, String purpose, byte[] sealed) {
        try {
            return keyring.sealer().openJournal(keptName(name, purpose), sealed);
        } catch (BrokenSealException _) {
            return null;
        } catch (StoreException e) {
            if (e.reason() != StoreException.Reason.NOT_FOUND) {
                throw e;
            }
            return null;
        }
    }

    /// With the user's date, since a recovery to the past can free a name again.
    private String keptName(String name, String purpose) {
        long created = name.equals(User.ROOT)
                ? 0
                : ledger.readForClient(view -> UserRecord.require(view, name)).created();
        return "kept/" + created + "/" + name.length() + "/" + name + "/" + purpose;
    }

    @Override
    public boolean hasAccessKey(String accessKey) {
        return ledger.local().get(keyOf(accessKey)) != null;
    }

    @Override
    public @Nullable KeyOwner findSigner(String accessKey) {
        return ledger.<@Nullable KeyOwner>readForClient(view -> {
            StoredKey key = view.read(keyOf(accessKey), StoredKey.class);
            if (key == null) {
                return null;
            }
            byte[] secret = keyring.sealer().openOwn(sealName(accessKey), key.sealedSecret());
            return new KeyOwner(
                    UserRecord.require(view, key.user()).show(), new KeyPair(accessKey, new String(secret, US_ASCII)));
        });
    }

    static Key keyOf(String accessKey) {
        return Table.ACCESS_KEY.key().with(accessKey);
    }

    private static String sealName(String accessKey) {
        return "access-key/" + accessKey;
    }
}
