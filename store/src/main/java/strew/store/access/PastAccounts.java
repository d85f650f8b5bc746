package strew.store.access;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.RecoveryReport;
import strew.store.catalog.Key;
import strew.store.catalog.PastView;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.objects.BucketRecord;

/// Brings users, access keys, tenants and tokens back to what they were at a past time. No kit comes back.
public final class PastAccounts {
    public static final Key REMOVED_USERS = BucketRecord.removedOwner("");
    public static final Key REMOVED_TENANTS = NameReuse.removedTenant("");

    private final PastView past;
    private final Consumer<Consumer<Transaction>> commit;

    /// `commit` runs a transaction.
    public PastAccounts(PastView past, Consumer<Consumer<Transaction>> commit) {
        this.past = past;
        this.commit = commit;
    }

    /// Gives the users who have lost a kit.
    public List<String> restore() {
        Stream.of(Table.TOKEN.key(), Table.TENANT.key(), REMOVED_USERS, REMOVED_TENANTS)
                .flatMap(prefix -> past.changed(prefix).stream())
                .forEach(row -> commit.accept(transaction -> transaction.write(row, past.get(row))));
        Set<String> lostKits = new TreeSet<>();
        for (Key row : past.changed(Table.USER.key())) {
            commit.accept(transaction -> restoreUser(transaction, row, lostKits));
        }
        return List.copyOf(lostKits);
    }

    private void restoreUser(Transaction transaction, Key row, Set<String> lostKits) {
        UserRecord now = transaction.read(row, UserRecord.class);
        UserRecord then = past.read(row, UserRecord.class);
        UserRecord wanted = then == null ? null : then.withKits(kitsThatStay(now, then));
        if (now != null) {
            var _ = Revocation.afterChange(transaction, now, wanted);
            if (now.kits().size() > (wanted == null ? 0 : wanted.kits().size())) {
                lostKits.add(now.name());
            }
            for (UserRecord.AccessKey key : now.accessKeys()) {
                // It may have been another user's then, and be theirs again already.
                var stored = transaction.read(CatalogUsers.keyOf(key.id()), CatalogUsers.StoredKey.class);
                if (stored != null && stored.user().equals(now.name())) {
                    transaction.delete(CatalogUsers.keyOf(key.id()));
                }
            }
        }
        if (wanted == null) {
            transaction.delete(row);
            return;
        }
        wanted.store(transaction);
        for (UserRecord.AccessKey key : wanted.accessKeys()) {
            Key secret = CatalogUsers.keyOf(key.id());
            transaction.write(secret, requireNonNull(past.get(secret)));
        }
    }

    /// The user's present kits, but for those that would give more than the user had then.
    private static List<UserRecord.Kit> kitsThatStay(@Nullable UserRecord now, UserRecord then) {
        return now == null || now.created() != then.created()
                ? List.of()
                : now.kits().stream()
                        .filter(kit -> then.attributes().containsAll(kit.attributes()))
                        .toList();
    }

    /// The access keys of that time which have been removed since, also if a recovery has brought them back already.
    public List<RecoveryReport.AccessKey> revivedKeys() {
        Key all = Table.ACCESS_KEY.key();
        return past.changed(all).stream()
                .flatMap(row -> Stream.ofNullable(past.read(row, CatalogUsers.StoredKey.class))
                        .map(key -> new RecoveryReport.AccessKey(row.textAfter(all), key.user())))
                .toList();
    }

    /// As [#revivedKeys], for the admin tokens' names.
    public List<String> revivedTokens() {
        return past.changed(Table.TOKEN.key()).stream()
                .flatMap(row -> Stream.ofNullable(past.read(row, CatalogTokens.Stored.class)))
                .map(CatalogTokens.Stored::name)
                .toList();
    }
}
