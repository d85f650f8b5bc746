package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import strew.store.Bucket;
import strew.store.Buckets;
import strew.store.ObjectInfo;
import strew.store.VersioningSettings;
import strew.store.admin.Policy;
import strew.store.admin.User;
import strew.store.engine.Engine;

/// What clients and administrators saw at one time of the buckets, users and tokens whose names have [#PREFIX].
record Seen(SortedMap<String, BucketState> buckets, SortedMap<String, UserState> users, SortedSet<String> tokens) {
    static final String PREFIX = "past-";
    static final Seen NOTHING = new Seen(new TreeMap<>(), new TreeMap<>(), new TreeSet<>());

    /// @param number tells the buckets apart that have had one name
    /// @param keys each key's versions and markers, the newest first
    record BucketState(
            int number, VersioningSettings keeping, Access access, SortedMap<String, List<ObjectInfo>> keys) {
        List<ObjectInfo> versions(String key) {
            return keys.getOrDefault(key, List.of());
        }

        List<ObjectInfo> all() {
            return keys.values().stream().flatMap(List::stream).toList();
        }
    }

    /// @param setting holds the S3 policy
    record Access(String owner, Policy formulas, String setting) {}

    record UserState(SortedSet<String> attributes, List<String> accessKeys) {}

    /// A bucket keeps the number that its name has in `earlier`, and otherwise gets `fresh`.
    static Seen in(Engine store, Seen earlier, int fresh) {
        Seen seen = new Seen(new TreeMap<>(), new TreeMap<>(), new TreeSet<>());
        for (Bucket bucket : store.buckets().list(PREFIX, "", 1000)) {
            String name = bucket.name();
            var access = new Access(
                    bucket.owner(),
                    store.admin().buckets().policy(name),
                    store.buckets().setting(name, Buckets.ACCESS));
            int number = earlier.buckets.containsKey(name)
                    ? earlier.buckets.get(name).number()
                    : fresh;
            seen.buckets.put(name, new BucketState(number, bucket.versioning(), access, keysIn(store, name)));
        }
        for (User user : store.admin().users().list(PREFIX, 1000)) {
            if (user.name().startsWith(PREFIX)) {
                List<String> keys = List.copyOf(Lists.transform(user.accessKeys(), User.AccessKey::id));
                seen.users.put(user.name(), new UserState(user.attributes(), keys));
            }
        }
        store.admin().tokens().list("", 1000).forEach(token -> seen.tokens.add(token.name()));
        return seen;
    }

    static SortedMap<String, List<ObjectInfo>> keysIn(Engine store, String bucket) {
        SortedMap<String, List<ObjectInfo>> keys = new TreeMap<>();
        for (ObjectInfo listed : Contents.versions(store, bucket)) {
            // A listing leaves out the parts.
            ObjectInfo version =
                    listed.uploadId() == null ? listed : store.objects().head(bucket, listed.key(), listed.version());
            keys.computeIfAbsent(listed.key(), _ -> new ArrayList<>()).add(version);
        }
        return keys;
    }

    /// The same, but for one key's versions.
    Seen with(String bucket, String key, List<ObjectInfo> versions) {
        BucketState was = buckets.get(bucket);
        SortedMap<String, List<ObjectInfo>> keys = new TreeMap<>(was.keys());
        keys.compute(key, (_, _) -> versions.isEmpty() ? null : versions);
        SortedMap<String, BucketState> others = new TreeMap<>(buckets);
        others.put(bucket, new BucketState(was.number(), was.keeping(), was.access(), keys));
        return new Seen(others, users, tokens);
    }

    /// Null if there is none, or if the newest is a marker.
    static ObjectInfo current(List<ObjectInfo> versions) {
        return versions.isEmpty() || versions.getFirst().marker() ? null : versions.getFirst();
    }

    static void assertBytes(Engine store, Model model, String bucket, List<ObjectInfo> versions) {
        versions.stream()
                .filter(version -> !version.marker())
                .forEach(version -> assertThat(Contents.read(store, bucket, version))
                        .as("the bytes of %s in %s", version, bucket)
                        .isEqualTo(model.bytesOf(version.description().etag())));
    }
}
