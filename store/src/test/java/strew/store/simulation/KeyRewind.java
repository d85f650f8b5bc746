package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.ObjectInfo.NULL_VERSION;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import strew.store.History.Action;
import strew.store.ObjectInfo;
import strew.store.VersioningSettings;

/// What a rewind may make of one key. Each list is the key's versions and markers, the newest first.
///
/// @param keeping of the bucket that it wrote to
/// @param tagOpens whether that bucket's policy lets everyone read an object that has [Acls#TAG]
record KeyRewind(VersioningSettings keeping, boolean tagOpens, List<ObjectInfo> before, List<ObjectInfo> after) {
    /// These hold of a rewind that was cut short too.
    void assertNothingLostOrGranted() {
        for (ObjectInfo was : before) {
            if (!was.version().equals(NULL_VERSION)) {
                ObjectInfo now = same(after, was);
                assertThat(now).as("%s after a rewind, among %s", was, after).isNotNull();
                assertThat(lockOf(now)).as("the lock on %s", was).isEqualTo(lockOf(was));
            }
        }
        for (ObjectInfo now : after) {
            // A version may keep the rights that it has, and the current one may take over those of the last.
            List<ObjectInfo> granting = new ArrayList<>(Arrays.asList(same(before, now)));
            if (now.equals(Seen.current(after))) {
                granting.add(Seen.current(before));
            }
            granting.removeIf(version -> version == null);
            Set<String> allowed = new HashSet<>();
            granting.forEach(version -> allowed.addAll(Acls.readersOf(version)));
            assertThat(Acls.readersOf(now))
                    .as("the readers of %s, after %s", now, before)
                    .isSubsetOf(allowed);
            if (tagOpens && isPublic(now) && !granting.isEmpty()) {
                assertThat(granting).as("what %s has its tag from", now).anyMatch(KeyRewind::isPublic);
            }
        }
    }

    void assertBackAt(List<ObjectInfo> past) {
        if (past.equals(before)) {
            assertThat(after).as("a key that had not changed").isEqualTo(before);
        }
        assertThat(look(Seen.current(after)))
                .as("the current version, of %s then, %s before and %s now", past, before, after)
                .isEqualTo(look(Seen.current(past)));
        for (ObjectInfo now : after) {
            if (tagOpens && isPublic(now) && !before.contains(now)) {
                assertThat(past)
                        .as("the past, in which %s must have been public too", now)
                        .anyMatch(then -> look(then).equals(look(now)) && isPublic(then));
            }
        }
        if (!keeping.versioned()) {
            assertThat(Acls.readersOf(Seen.current(after)))
                    .as("the readers that it had both then and before")
                    .isEqualTo(Sets.intersection(
                            Acls.readersOf(Seen.current(past)), Acls.readersOf(Seen.current(before))));
            return;
        }
        for (ObjectInfo then : past) {
            ObjectInfo now = same(after, then);
            if (then.version().equals(NULL_VERSION) && mayGiveWay(past, then)) {
                continue;
            }
            assertThat(look(now))
                    .as("a version of %s then, %s before and %s now", past, before, after)
                    .isEqualTo(look(then));
            if (same(before, then) == null && keeping.locking()) {
                assertThat(lockOf(now)).as("the lock of %s", then).isEqualTo(lockOf(then));
            }
        }
        assertThat(after.stream().skip(before.isEmpty() ? 0 : 1))
                .as("the versions beneath the newest, of %s then and %s before", past, before)
                .allMatch(now -> same(past, now) != null || same(before, now) != null);
    }

    /// Where versioning is suspended, the copy or the marker that goes on top is the one null version. And a current
    /// null version may be a copy already.
    private boolean mayGiveWay(List<ObjectInfo> past, ObjectInfo then) {
        return then.equals(past.getFirst())
                || (keeping.versioning() == VersioningSettings.Versioning.SUSPENDED
                        && after.getFirst().version().equals(NULL_VERSION));
    }

    /// What the report may say of the key, where null is that it is unchanged.
    List<Action> actions(List<ObjectInfo> past) {
        ObjectInfo was = Seen.current(before);
        ObjectInfo now = Seen.current(after);
        if (was == null || now == null) {
            return Arrays.asList(was != null ? Action.REMOVE : now != null ? Action.RESTORE : null);
        }
        if (!look(was).equals(look(now)) || !Acls.readersOf(was).equals(Acls.readersOf(now))) {
            return List.of(Action.REPLACE);
        }
        // Amid a move, the store cannot tell that two copies are of one write.
        return past.equals(before) ? Arrays.asList((Action) null) : Arrays.asList(null, Action.REPLACE);
    }

    /// The one that has the same id and comes from the same write, or null.
    static ObjectInfo same(List<ObjectInfo> versions, ObjectInfo version) {
        return versions.stream()
                .filter(each -> each.version().equals(version.version())
                        && each.modified().equals(version.modified())
                        && each.description()
                                .etag()
                                .equals(version.description().etag()))
                .findAny()
                .orElse(null);
    }

    /// All that a rewind brings back as it was.
    private List<Object> look(ObjectInfo version) {
        return version == null
                ? List.of()
                : List.of(
                        version.marker(),
                        version.description().etag(),
                        version.size(),
                        version.modified(),
                        version.parts(),
                        Maps.filterKeys(version.description().attributes(), name -> !name.equals(Acls.ATTRIBUTE)),
                        Maps.filterKeys(version.description().tags(), name -> !(tagOpens && name.equals(Acls.TAG))));
    }

    private static List<Object> lockOf(ObjectInfo version) {
        return Arrays.asList(
                version.description().retention(), version.description().held());
    }

    private static boolean isPublic(ObjectInfo version) {
        return "yes".equals(version.description().tags().get(Acls.TAG));
    }
}
