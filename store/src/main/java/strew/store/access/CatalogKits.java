package strew.store.access;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.admin.Kits;
import strew.store.admin.Users;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.clouds.CloudRecord;
import strew.store.journal.Ledger;
import strew.store.keys.AuthorityKeys;
import strew.store.keys.KeyRoster;
import strew.store.objects.BucketRecord;
import strew.store.objects.Roots;
import strew.store.pool.Pools;
import strew.store.runtime.Host;

/// Restore kits, of which the catalog holds the serials.
public final class CatalogKits implements Kits {
    private static final String ESCROW_RISK =
            "With escrow = true, a kit's cloud credentials would give away the recovery key, and so every bucket";

    private static final Key LAST_SERIAL = Table.SETTING.key().with("last-kit");
    private static final int MOST_KITS = 16;
    private static final int MOST_CLOUDS = 256;
    private static final int LONGEST_NAME = 255;

    @StoredRecord(version = 1)
    record LastSerial(int serial) {}

    private final Host host;
    private final Ledger ledger;
    private final Pools pools;
    private final Roots roots;
    private final boolean escrow;
    private final Supplier<List<String>> publish;

    /// `publish` brings the publications up to date, and says what it could not do.
    public CatalogKits(
            Host host, Ledger ledger, Pools pools, Roots roots, boolean escrow, Supplier<List<String>> publish) {
        this.host = host;
        this.ledger = ledger;
        this.pools = pools;
        this.roots = roots;
        this.escrow = escrow;
        this.publish = publish;
    }

    /// Refuses to put the recovery key where a kit's holder could read it.
    public static void requireNoneLive(View catalog) {
        if (anyLive(catalog)) {
            throw StoreException.refused(
                    "%s: revoke the kits and their credentials before you turn it on.", ESCROW_RISK);
        }
    }

    public static boolean anyLive(View catalog) {
        return Iterables.any(
                catalog.rows(Table.USER.key()),
                row -> !row.as(UserRecord.class).kits().isEmpty());
    }

    @Override
    public Issued issue(String name, @Nullable Set<String> clouds) {
        if (clouds != null
                && (clouds.size() > MOST_CLOUDS || clouds.stream().anyMatch(cloud -> cloud.length() > LONGEST_NAME))) {
            throw StoreException.refused(
                    "A kit names at most %d clouds, of up to %d characters each.", MOST_CLOUDS, LONGEST_NAME);
        }
        if (escrow) {
            throw StoreException.refused("%s: turn it off, and replace the key.", ESCROW_RISK);
        }
        pools.all().forEach(pool -> pool.requireKeyed("a kit's cloud credentials would open all of it"));
        ledger.readForClient(view -> UserRecord.require(view, name));
        record Made(UserRecord user, AuthorityKeys secrets) {}
        Made made = ledger.commit(transaction -> {
            UserRecord before = UserRecord.require(transaction, name);
            if (before.kits().size() == MOST_KITS) {
                throw NameRules.conflict("A user may have %d kits: revoke one first.".formatted(MOST_KITS));
            }
            int serial = nextSerial(transaction);
            transaction.put(LAST_SERIAL, new LastSerial(serial));
            List<UserRecord.Kit> kits = new ArrayList<>(before.kits());
            kits.add(new UserRecord.Kit(
                    serial,
                    host.now().toEpochMilli(),
                    before.attributes(),
                    clouds == null ? null : generations(transaction, clouds)));
            UserRecord after = before.withKits(kits);
            after.store(transaction);
            // Read here, so that no retirement comes between the authority and the kit.
            return new Made(
                    after,
                    roots.authority().ensure(KeyRoster.stored(transaction).authority()));
        });
        int serial = made.user().kits().getLast().serial();
        return new Issued(serial, made.secrets().kit(made.user().show().allAttributes(), serial), warnings(serial));
    }

    /// Never fails, since the kit is already issued and an error would lose its keys.
    private List<String> warnings(int serial) {
        List<String> warnings = new ArrayList<>(publish.get());
        try {
            View catalog = ledger.local();
            warnings.addAll(KitReach.of(catalog, pools).warnings(serial, BucketRecord.all(catalog)));
        } catch (StoreException e) {
            warnings.add("The kit's clouds could not be checked against the buckets' pools. " + e.getMessage());
        }
        return warnings;
    }

    private static SortedMap<String, Integer> generations(Lookup catalog, Set<String> clouds) {
        SortedMap<String, Integer> generations = new TreeMap<>();
        for (String name : clouds) {
            CloudRecord cloud = CloudRecord.find(catalog, name);
            // The configuration may name one that the store takes in at its next start.
            generations.put(name, cloud == null ? 0 : cloud.generation());
        }
        return generations;
    }

    @Override
    public List<String> warningsAbout(String bucket) {
        return KitReach.of(ledger.local(), pools).warnings(bucket);
    }

    private static int nextSerial(Lookup catalog) {
        LastSerial last = catalog.read(LAST_SERIAL, LastSerial.class);
        return last == null ? 1 : last.serial() + 1;
    }

    @Override
    public Users.Losses revoke(String name, int serial) {
        return ledger.commit(transaction -> {
            UserRecord user = UserRecord.require(transaction, name);
            List<UserRecord.Kit> rest = new ArrayList<>(user.kits());
            if (!rest.removeIf(kit -> kit.serial() == serial)) {
                throw NameRules.notFound("kit", serial + " of user " + name);
            }
            return CatalogUsers.replace(transaction, user, user.withKits(rest));
        });
    }
}
