package strew.store.simulation;

import com.google.common.collect.Lists;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import strew.store.Deletion;
import strew.store.Description;
import strew.store.Draft;
import strew.store.ListQuery;
import strew.store.ObjectInfo;
import strew.store.OpenObject;
import strew.store.Precondition;
import strew.store.StoredObjects;
import strew.store.TestStore;
import strew.store.engine.Engine;

/// Whole objects and whole buckets, in one call on a gateway's machine.
final class Contents {
    static final ListQuery ALL = new ListQuery("", "", "", 1000);

    private Contents() {}

    static ObjectInfo put(Engine store, Model.Name name, byte[] bytes, Description description) throws IOException {
        try (Draft draft =
                store.objects().write(name.bucket(), name.bucket(), new ByteArrayInputStream(bytes), bytes.length)) {
            return store.objects().put(draft, name.key(), description, Precondition.NONE);
        }
    }

    static byte[] read(Engine store, String bucket, ObjectInfo version) {
        try (OpenObject object = store.objects().open(bucket, version.key(), version.version())) {
            return TestStore.read(object, 0, object.info().size());
        }
    }

    /// Markers too, by key and newest first.
    static List<ObjectInfo> versions(Engine store, String bucket) {
        return Lists.transform(store.objects().listVersions(bucket, ALL, null).entries(), StoredObjects.Listed::object);
    }

    static void liftHold(Engine store, String bucket, ObjectInfo version) {
        store.objects()
                .amend(
                        bucket,
                        version.key(),
                        version.version(),
                        false,
                        was -> was.description().withLegalHold(false));
    }

    /// It gets past governance, but no other lock.
    static void empty(Engine store, String bucket) {
        store.objects()
                .deleteAll(
                        bucket,
                        Lists.transform(
                                versions(store, bucket),
                                each -> new Deletion(each.key(), each.version(), true, Precondition.NONE)));
    }

    static void deleteBucket(Engine store, String bucket) {
        store.buckets().setLifecycle(bucket, List.of());
        versions(store, bucket).stream()
                .filter(version -> version.description().held())
                .forEach(version -> liftHold(store, bucket, version));
        empty(store, bucket);
        store.buckets().delete(bucket);
    }
}
