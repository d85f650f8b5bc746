package strew.store.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.store.admin.AlertLog;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// The alert log, in one row that is not journalled.
public final class CatalogAlertLog implements AlertLog {
    private static final Key KEY = Table.LOCAL.key().with("alerts");

    /// @param seenBy the gateways on which it fires
    /// @param told whether the last notice that was delivered said that it fires
    /// @param teller the gateway that is delivering the next
    record Entry(
            Alert alert,
            List<Long> seenBy,
            boolean told,
            @Nullable Long teller) {}

    @StoredRecord(version = 1)
    record Stored(List<Entry> entries) {}

    private record Id(String name, String subject) {
        Id(Alert alert) {
            this(alert.name(), alert.subject());
        }
    }

    private final Cluster cluster;

    public CatalogAlertLog(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public List<Alert> standing() {
        return read(cluster.catalog()).stream()
                .filter(entry -> !entry.seenBy().isEmpty())
                .map(Entry::alert)
                .toList();
    }

    @Override
    public List<Notice> report(List<Alert> firing, Collection<Notice> delivered, boolean announces) {
        List<Entry> entries = read(cluster.catalog());
        if (!next(entries, firing, delivered, announces).equals(entries)) {
            entries = Transaction.run(cluster.catalog(), transaction -> {
                List<Entry> now = next(read(transaction), firing, delivered, announces);
                transaction.put(KEY, new Stored(now));
                return now;
            });
        }
        return entries.stream()
                .filter(entry -> isOwn(entry.teller()))
                .map(entry -> new Notice(entry.alert(), !entry.told()))
                .toList();
    }

    private List<Entry> next(List<Entry> stored, List<Alert> firing, Collection<Notice> delivered, boolean announces) {
        Map<Id, Entry> entries = new LinkedHashMap<>();
        stored.forEach(entry -> entries.put(new Id(entry.alert()), entry));
        firing.forEach(alert -> entries.putIfAbsent(new Id(alert), new Entry(alert, List.of(), false, null)));
        Set<Id> here = firing.stream().map(Id::new).collect(Collectors.toSet());
        Map<Long, Boolean> members = new HashMap<>();
        Predicate<Long> other = gateway -> members.computeIfAbsent(gateway, cluster::hasOther);
        List<Entry> next = new ArrayList<>();
        entries.forEach((id, entry) -> {
            Set<Long> seenBy = entry.seenBy().stream().filter(other).collect(Collectors.toCollection(TreeSet::new));
            if (here.contains(id)) {
                seenBy.add(cluster.id());
            }
            boolean done = isOwn(entry.teller()) && delivered.contains(new Notice(entry.alert(), !entry.told()));
            boolean told = entry.told() != done;
            Long teller = done ? null : entry.teller();
            if (teller == null || !other.test(teller)) {
                // A notice that a gateway took with it is still owed.
                boolean owed = teller != null || told == seenBy.isEmpty();
                teller = owed && announces ? Long.valueOf(cluster.id()) : null;
            }
            if (told || teller != null || !seenBy.isEmpty()) {
                next.add(new Entry(entry.alert(), List.copyOf(seenBy), told, teller));
            }
        });
        return next;
    }

    private boolean isOwn(@Nullable Long gateway) {
        return gateway != null && gateway == cluster.id();
    }

    private static List<Entry> read(Lookup catalog) {
        return requireNonNullElse(catalog.read(KEY, Stored.class), new Stored(List.of()))
                .entries();
    }
}
