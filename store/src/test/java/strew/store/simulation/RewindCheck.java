package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import strew.store.History;
import strew.store.History.Action;
import strew.store.ObjectInfo;
import strew.store.VersioningSettings;
import strew.store.admin.Policy;
import strew.store.admin.User;

/// What one rewind may have done to the store.
record RewindCheck(History.Rewind rewind, Seen before, Seen after) {
    /// A report, with the changes that were told on the way.
    record Told(History.RewindReport report, List<History.Change> changes) {}

    String target() {
        return Objects.requireNonNullElse(rewind.into(), rewind.bucket());
    }

    /// Empty if it made no bucket.
    Set<String> keys() {
        Set<String> keys = new TreeSet<>();
        for (Seen seen : List.of(before, after)) {
            if (seen.buckets().containsKey(target())) {
                keys.addAll(seen.buckets().get(target()).keys().keySet());
            }
        }
        return keys;
    }

    KeyRewind of(String key) {
        Seen.BucketState was = before.buckets().get(target());
        Seen.BucketState now = after.buckets().get(target());
        return new KeyRewind(
                now.keeping(),
                Acls.OPEN_BY_TAG.equals(now.access().setting()),
                was == null ? List.of() : was.versions(key),
                now.versions(key));
    }

    /// These hold whether it was refused, cut short or finished.
    void assertNothingLostOrGranted() {
        assertThat(after.users()).as("the users after a rewind").isEqualTo(before.users());
        assertThat(after.tokens()).as("the tokens after a rewind").isEqualTo(before.tokens());
        assertThat(Maps.filterKeys(after.buckets(), name -> !name.equals(target())))
                .as("the other buckets")
                .isEqualTo(Maps.filterKeys(before.buckets(), name -> !name.equals(target())));
        Seen.BucketState was = before.buckets().get(target());
        Seen.BucketState now = after.buckets().get(target());
        if (was != null) {
            assertThat(now.access()).as("who may use %s", target()).isEqualTo(was.access());
            assertThat(now.keeping()).isEqualTo(was.keeping());
        } else if (now != null) {
            assertThat(now.access().formulas()).as("a new bucket's formulas").isEqualTo(Policy.OWNER_ONLY);
            assertThat(Acls.readersIn(now.access().setting())).isEmpty();
            assertThat(String.valueOf(now.access().setting())).doesNotContain("Statement");
        }
        for (String key : keys()) {
            KeyRewind change = of(key);
            change.assertNothingLostOrGranted();
            if (!key.startsWith(rewind.prefix())) {
                assertThat(change.after()).as("a key outside the prefix").isEqualTo(change.before());
            }
        }
    }

    /// @param last the bucket that it read, as that is now or was when it was removed
    void assertMadeFrom(Seen.BucketState last) {
        Seen.BucketState made = after.buckets().get(target());
        String owner = last.access().owner();
        assertThat(made.access().owner()).isEqualTo(after.users().containsKey(owner) ? owner : User.ROOT);
        assertThat(made.keeping())
                .isEqualTo(
                        target().equals(rewind.bucket())
                                ? last.keeping()
                                : new VersioningSettings(last.keeping().versioning(), false, null));
    }

    void assertBackAt(Seen.BucketState past) {
        Sets.union(keys(), past.keys().keySet()).stream()
                .filter(key -> key.startsWith(rewind.prefix()))
                .forEach(key -> of(key).assertBackAt(past.versions(key)));
    }

    void assertTold(Seen.BucketState past, Told told) {
        assertThat(told.report().created()).isEqualTo(!before.buckets().containsKey(target()));
        assertCounts(told);
        Map<String, History.Change> changes = Maps.uniqueIndex(told.changes(), History.Change::key);
        assertThat(changes.keySet()).isSubsetOf(keys());
        for (String key : keys()) {
            List<ObjectInfo> then = key.startsWith(rewind.prefix()) ? past.versions(key) : of(key).before();
            assertThat(of(key).actions(then))
                    .as("what may be told of %s, with %s then", of(key), then)
                    .contains(changes.containsKey(key) ? changes.get(key).action() : null);
        }
    }

    private static void assertCounts(Told told) {
        Map<Action, Long> counts = new TreeMap<>(Map.of(Action.RESTORE, 0L, Action.REPLACE, 0L, Action.REMOVE, 0L));
        told.changes().forEach(change -> counts.merge(change.action(), 1L, Long::sum));
        History.RewindReport report = told.report();
        assertThat(counts.values()).containsExactly(report.restored(), report.replaced(), report.removed());
    }
}
