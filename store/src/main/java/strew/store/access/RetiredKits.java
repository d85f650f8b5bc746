package strew.store.access;

import java.util.List;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// The kits that ended with the authority that issued them.
public final class RetiredKits {
    private static final Key KEY = Table.SETTING.key().with("retired-kits");

    /// Kept so that a retirement that was cut short can still name them.
    @StoredRecord(version = 1)
    record Holders(List<String> users) {}

    private RetiredKits() {}

    /// The transaction applies only while that stays so.
    public static boolean noneLive(Transaction transaction) {
        return UserRecord.all(transaction).stream().allMatch(user -> user.kits().isEmpty());
    }

    public static void revokeAll(Transaction transaction) {
        List<UserRecord> holders = UserRecord.all(transaction).stream()
                .filter(user -> !user.kits().isEmpty())
                .toList();
        holders.forEach(user -> user.withKits(List.of()).store(transaction));
        transaction.put(KEY, new Holders(holders.stream().map(UserRecord::name).toList()));
    }

    /// The users who lost a kit to the last retirement, and have none now.
    public static List<String> toIssueAgain(Lookup catalog) {
        Holders holders = catalog.read(KEY, Holders.class);
        return holders == null
                ? List.of()
                : holders.users().stream()
                        .filter(name -> {
                            UserRecord user = catalog.read(UserRecord.key(name), UserRecord.class);
                            return user != null && user.kits().isEmpty();
                        })
                        .toList();
    }
}
