package strew.store.journal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.catalog.Catalog;
import strew.store.catalog.Format;
import strew.store.catalog.Lookup;
import strew.store.catalog.Transaction;
import strew.store.cluster.Membership;
import strew.store.runtime.Host;

/// Raises a catalog to the current [Format], in one transaction, before anything else is written to it.
///
/// The clouds follow with the next epoch, whose marker is on a quorum before its first segment or pack is on any.
public final class Upgrade {
    private static final Logger LOG = LoggerFactory.getLogger(Upgrade.class);

    private Upgrade() {}

    /// Fails with `REFUSED` while a gateway of an earlier release runs on the catalog, and then changes nothing. A
    /// catalog that was recovered read-only stays as it is.
    public static void run(Host host, Catalog catalog) {
        while (isDue(catalog) && !JournalState.load(catalog).readOnly()) {
            // Those that join once another gateway has upgraded the catalog are of this release.
            Membership.requireNone(host, catalog, () -> isDue(catalog), "upgrade the store");
            if (Transaction.run(catalog, Upgrade::raise)) {
                catalog.sync();
                announce();
            }
        }
    }

    static void announce() {
        LOG.info("The store is upgraded to format {}. Earlier releases cannot open or recover it.", Format.CURRENT);
    }

    /// Gives whether it has raised a store that an earlier release wrote to.
    private static boolean raise(Transaction transaction) {
        if (!isDue(transaction) || Membership.anyIn(transaction)) {
            return false;
        }
        boolean used = transaction.get(JournalState.KEY) != null;
        transaction.put(JournalState.KEY, JournalState.load(transaction));
        transaction.batch().raiseFormat();
        return used;
    }

    private static boolean isDue(Lookup catalog) {
        byte[] row = catalog.get(JournalState.KEY);
        if (row == null || row[0] < Format.CURRENT) {
            return true;
        }
        var _ = JournalState.load(_ -> row); // Refuses a later format.
        return false;
    }
}
