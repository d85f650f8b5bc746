package strew.store.access;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.admin.AuditLog;
import strew.store.catalog.Key;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.journal.Ledger;
import strew.store.runtime.Host;

/// The audit log, in the catalog. It needs no cloud, so it also records what was tried during an outage.
public final class CatalogAuditLog implements AuditLog {
    private static final Key LAST_ID = Table.SETTING.key().with("last-audit");
    private static final int KEPT = 100_000;
    private static final int LONGEST_TEXT = 2000;

    @StoredRecord(version = 1)
    record LastId(long id) {}

    @StoredRecord(version = 1)
    record Stored(
            long id,
            long time,
            String actor,
            String action,
            String detail,
            @Nullable String outcome) {}

    private final Host host;
    private final Ledger ledger;

    public CatalogAuditLog(Host host, Ledger ledger) {
        this.host = host;
        this.ledger = ledger;
    }

    @Override
    public long begin(String actor, String action, String detail) {
        return ledger.compute(transaction -> {
            LastId last = transaction.read(LAST_ID, LastId.class);
            long id = last == null ? 1 : last.id() + 1;
            transaction.put(LAST_ID, new LastId(id));
            transaction.put(key(id), new Stored(id, host.now().toEpochMilli(), actor, cut(action), cut(detail), null));
            transaction.delete(key(Math.max(0, id - KEPT)));
            return id;
        });
    }

    @Override
    public void end(long id, String outcome) {
        ledger.apply(transaction -> {
            Stored was = transaction.read(key(id), Stored.class);
            if (was != null) {
                transaction.put(
                        key(id), new Stored(id, was.time(), was.actor(), was.action(), was.detail(), cut(outcome)));
            }
        });
    }

    @Override
    public List<Entry> list(long before, int max) {
        return ledger
                .latest()
                .scan(key(Math.max(0, before)).next(), Table.AUDIT.key().end(), max)
                .stream()
                .map(row -> row.as(Stored.class))
                .map(entry -> new Entry(
                        entry.id(),
                        Instant.ofEpochMilli(entry.time()),
                        entry.actor(),
                        entry.action(),
                        entry.detail(),
                        entry.outcome()))
                .toList();
    }

    /// The newest sorts first.
    private static Key key(long id) {
        return Table.AUDIT.key().withLong(Long.MAX_VALUE - id);
    }

    private static String cut(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
    }
}
