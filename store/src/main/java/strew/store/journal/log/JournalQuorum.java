package strew.store.journal.log;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.store.catalog.Key;
import strew.store.catalog.Lookup;
import strew.store.catalog.StoredRecord;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;

/// Which clouds hold the journal, and how many of them must.
///
/// There is one group, except while the journal moves to other clouds: then each group must have its number.
@StoredRecord(version = 1)
public record JournalQuorum(List<Group> groups) implements Predicate<Set<String>> {
    private static final Key KEY = Table.SETTING.key().with("journal");

    /// N clouds, of which W are needed.
    public record Group(List<String> clouds, int needed) {
        public int among(Set<String> names) {
            return (int) clouds.stream().filter(names::contains).count();
        }
    }

    public static @Nullable JournalQuorum stored(Lookup catalog) {
        return catalog.read(KEY, JournalQuorum.class);
    }

    public void store(Transaction transaction) {
        transaction.put(KEY, this);
    }

    public JournalQuorum joinedWith(@Nullable JournalQuorum earlier) {
        return earlier == null
                ? this
                : new JournalQuorum(Stream.concat(earlier.groups.stream(), groups.stream())
                        .distinct()
                        .toList());
    }

    @Override
    public boolean test(Set<String> names) {
        return groups.stream().allMatch(group -> group.among(names) >= group.needed());
    }

    /// Whether these clouds include one of every quorum, and so hold every acknowledged write between them.
    public boolean overlappedBy(Set<String> names) {
        return groups.stream()
                .filter(group -> group.needed() > 0)
                .allMatch(group -> group.among(names) > group.clouds().size() - group.needed());
    }

    public boolean includes(String cloud) {
        return groups.stream().anyMatch(group -> group.clouds().contains(cloud));
    }

    /// Reads like "3 of the clouds a, b, c, d".
    public String describe() {
        return groups.stream()
                .filter(group -> group.needed() > 0)
                .map(group -> group.needed() + " of the clouds " + String.join(", ", group.clouds()))
                .collect(Collectors.joining(" and "));
    }
}
