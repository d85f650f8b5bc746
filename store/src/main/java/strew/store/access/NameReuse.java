package strew.store.access;

import java.util.stream.Stream;
import strew.store.admin.Policy;
import strew.store.admin.Users;
import strew.store.catalog.Key;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.objects.BucketRecord;

/// Keeps a new user from getting rights by a name alone. ACLs, policies, formulas, objects and uploads all know users
/// and tenants by name, and outlast them.
final class NameReuse {
    private NameReuse() {}

    static Key removedTenant(String name) {
        return Table.SETTING.key().with("removed-tenant/" + name);
    }

    static void checkUser(Transaction transaction, String name) {
        if (transaction.get(BucketRecord.removedOwner(name)) != null) {
            throw NameRules.conflict(
                    "A user %s has been removed, and a new one would get what is still granted to that name: choose another."
                            .formatted(name));
        }
    }

    /// For a tenant that nobody asked for, and that only takes its user's name.
    static void checkOwnTenant(Transaction transaction, String name) {
        if (transaction.get(NameRules.key(Table.TENANT, name)) != null
                || transaction.get(removedTenant(name)) != null
                || isInAFormula(transaction, "tenant:" + name)) {
            throw NameRules.conflict(Users.tenantTaken(name));
        }
    }

    /// Format 1 kept no record of a tenant that was removed.
    private static boolean isInAFormula(Transaction transaction, String attribute) {
        return BucketRecord.allHeld(transaction).stream().anyMatch(bucket -> {
            Policy policy = PolicyRows.of(transaction, bucket);
            return Stream.of(policy.read(), policy.write())
                    .anyMatch(formula -> formula != null && formula.attributes().contains(attribute));
        });
    }
}
