package strew.store.access;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import strew.store.Progress;
import strew.store.admin.Outcome;
import strew.store.catalog.Key;
import strew.store.catalog.Row;
import strew.store.catalog.Table;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/// Takes the names of deleted buckets and objects out of the audit log. Who did what, when, and how it ended all stay.
///
/// Nothing lists the deleted names, so a text stays only if it is known to be of another kind.
public final class AuditErasure {
    private static final String ERASED = "[erased]";
    private static final int ENTRIES_A_TRANSACTION = 50;
    private static final JsonMapper JSON = new JsonMapper();
    /// The requests' fields that name no bucket or object.
    private static final Set<String> HARMLESS = Set.of(
            "kind",
            "job",
            "grace",
            "at",
            "since",
            "watch",
            "user",
            "heir",
            "owner",
            "tenant",
            "serial",
            "kit",
            "attributes",
            "give",
            "take",
            "read",
            "write",
            "cloud",
            "clouds",
            "pool");
    /// The outcomes that say which credential a change was about.
    private static final Pattern CREDENTIAL = Pattern.compile("(access key|token|kit) \\S+");

    private final Ledger ledger;

    public AuditErasure(Ledger ledger) {
        this.ledger = ledger;
    }

    public void run(Progress progress) {
        Set<String> present = presentNames();
        long seen = 0;
        for (List<Row> rows : Iterables.partition(ledger.local().rows(Table.AUDIT.key()), ENTRIES_A_TRANSACTION)) {
            progress.step("erasing names from the audit log", seen, 0);
            seen += rows.size();
            List<Key> keys = Lists.transform(rows, Row::key);
            ledger.commitChangeIfRoom(transaction -> {
                transaction.prefetch(keys);
                for (Key key : keys) {
                    AuditRows.Stored entry = transaction.read(key, AuditRows.Stored.class);
                    if (entry != null) {
                        transaction.put(key, erased(entry, present));
                    }
                }
            });
        }
    }

    /// Those of the buckets, and the users' addresses.
    private Set<String> presentNames() {
        Set<String> names = new HashSet<>(Set.of(""));
        BucketRecord.all(ledger.local()).forEach(bucket -> names.add(bucket.name()));
        for (Row row : ledger.local().rows(Table.USER.key())) {
            Optional.ofNullable(row.as(UserRecord.class).email()).ifPresent(names::add);
        }
        return names;
    }

    private static AuditRows.Stored erased(AuditRows.Stored entry, Set<String> present) {
        boolean namesAccount =
                entry.action().startsWith("user.") || entry.action().startsWith("token.");
        Predicate<String> harmless = field -> HARMLESS.contains(field) || (namesAccount && field.equals("name"));
        String outcome = entry.outcome();
        if (outcome != null) {
            Outcome was = Outcome.parse(outcome);
            outcome = was.done() && CREDENTIAL.matcher(was.detail()).matches()
                    ? outcome
                    : new Outcome(was.state(), erased(was.detail(), _ -> false, present)).toString();
        }
        return new AuditRows.Stored(
                entry.id(),
                entry.time(),
                entry.actor(),
                entry.action(),
                erased(entry.detail(), harmless, present),
                outcome);
    }

    /// A JSON object keeps its shape and its numbers. Other text goes whole.
    private static String erased(String text, Predicate<String> harmless, Set<String> present) {
        try {
            return text.startsWith("{")
                    ? erased(JSON.readTree(text), harmless, present).toString()
                    : text.isEmpty() ? text : ERASED;
        } catch (JacksonException _) {
            return ERASED; // It was cut for its length.
        }
    }

    private static JsonNode erased(JsonNode node, Predicate<String> harmless, Set<String> present) {
        if (node.isObject()) {
            var kept = JSON.createObjectNode();
            node.forEachEntry((field, value) ->
                    kept.set(field, harmless.test(field) ? value : erased(value, _ -> false, present)));
            return kept;
        }
        if (node.isArray()) {
            return JSON.createArrayNode()
                    .addAll(node.valueStream()
                            .map(each -> erased(each, _ -> false, present))
                            .toList());
        }
        return node.isString() && !present.contains(node.asString()) ? StringNode.valueOf(ERASED) : node;
    }
}
