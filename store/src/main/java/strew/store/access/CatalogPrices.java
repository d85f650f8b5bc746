package strew.store.access;

import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.List;
import java.util.stream.DoubleStream;
import strew.store.StoreException;
import strew.store.admin.CloudPrices;
import strew.store.admin.Revision;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.clouds.CloudRecord;
import strew.store.journal.Ledger;
import strew.store.runtime.Host;

/// Entered prices, in the catalog, so that every gateway has the same.
public final class CatalogPrices implements CloudPrices {
    private static final Key ALL = Table.SETTING.key().with("price/");
    private static final double HIGHEST = 1e6;

    @StoredRecord(version = 1)
    record Stored(String cloud, Rates rates, long time) {
        Entered show() {
            return new Entered(cloud, rates, Instant.ofEpochMilli(time), Revision.of(rates));
        }
    }

    private final Host host;
    private final Ledger ledger;

    public CatalogPrices(Host host, Ledger ledger) {
        this.host = host;
        this.ledger = ledger;
    }

    @Override
    public List<Entered> list() {
        return ledger.readPossiblyStale(view -> Streams.stream(view.rows(ALL))
                .map(row -> row.as(Stored.class))
                .filter(price -> CloudRecord.find(view, price.cloud()) != null)
                .map(Stored::show)
                .toList());
    }

    @Override
    public Entered set(String cloud, Rates rates) {
        if (!DoubleStream.of(rates.storage(), rates.egress(), rates.put(), rates.get())
                .allMatch(rate -> rate >= 0 && rate <= HIGHEST)) {
            throw StoreException.refused("A price is from 0 to a million.");
        }
        Stored price = new Stored(cloud, rates, host.now().toEpochMilli());
        ledger.commitChange(transaction -> {
            if (CloudRecord.find(transaction, cloud) == null) {
                throw NameRules.notFound("cloud", cloud);
            }
            checkRevision(transaction, cloud);
            transaction.put(ALL.with(cloud), price);
        });
        return price.show();
    }

    @Override
    public void clear(String cloud) {
        ledger.commitChange(transaction -> {
            if (transaction.get(ALL.with(cloud)) == null) {
                throw NameRules.notFound("entered price for cloud", cloud);
            }
            checkRevision(transaction, cloud);
            transaction.delete(ALL.with(cloud));
        });
    }

    private static void checkRevision(Transaction transaction, String cloud) {
        Stored present = transaction.read(ALL.with(cloud), Stored.class);
        Revision.check(present == null ? "none" : present.show().revision(), "The price of cloud " + cloud);
    }
}
