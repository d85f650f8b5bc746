package strew.store.access;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.admin.Revision;
import strew.store.admin.Tenants;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.TenantRecord;
import strew.store.objects.Usage;

/// Tenants, in the catalog.
public final class CatalogTenants implements Tenants {
    private final Ledger ledger;

    public CatalogTenants(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public Tenant get(String name) {
        return ledger.readForClient(view -> show(view, require(view, name)));
    }

    @Override
    public @Nullable Tenant find(String name) {
        return ledger.readForClient(view -> Optional.ofNullable(
                                view.read(NameRules.key(Table.TENANT, name), TenantRecord.class))
                        .map(tenant -> show(view, tenant)))
                .orElse(null);
    }

    @Override
    public List<Tenant> list(String after, int max) {
        return ledger.readForClient(view -> NameRules.page(view, Table.TENANT, after, max, TenantRecord.class).stream()
                .map(tenant -> show(view, tenant))
                .toList());
    }

    @Override
    public Tenant setQuota(String name, @Nullable Long quotaBytes) {
        if (quotaBytes != null && quotaBytes < 0) {
            throw StoreException.refused("A quota cannot be negative.");
        }
        TenantRecord tenant = new TenantRecord(NameRules.name("A tenant's name", name), quotaBytes);
        ledger.commitChange(transaction -> {
            Revision.check(
                    revision(transaction.read(NameRules.key(Table.TENANT, name), TenantRecord.class)),
                    "Tenant " + name);
            tenant.store(transaction);
        });
        return ledger.readForClient(view -> show(view, tenant));
    }

    @Override
    public void remove(String name) {
        ledger.commitChange(transaction -> {
            String tenant = require(transaction, name).name();
            if (UserRecord.all(transaction).stream()
                            .anyMatch(user -> user.tenant().equals(tenant))
                    || BucketRecord.allHeld(transaction).stream()
                            .anyMatch(bucket -> bucket.tenant().equals(tenant))) {
                throw NameRules.conflict("Tenant %s still has users or buckets.".formatted(name));
            }
            transaction.delete(NameRules.key(Table.TENANT, name));
            transaction.write(NameReuse.removedTenant(tenant), new byte[0]);
        });
    }

    private static TenantRecord require(Lookup catalog, String name) {
        TenantRecord tenant = catalog.read(NameRules.key(Table.TENANT, name), TenantRecord.class);
        if (tenant == null) {
            throw NameRules.notFound("tenant", name);
        }
        return tenant;
    }

    private static Tenant show(View catalog, TenantRecord tenant) {
        return new Tenant(tenant.name(), tenant.quota(), Usage.ofTenant(catalog, tenant.name()), revision(tenant));
    }

    private static String revision(@Nullable TenantRecord tenant) {
        return tenant == null ? "" : Revision.of(tenant.name(), tenant.quota());
    }
}
