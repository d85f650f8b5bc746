package strew.store;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// The store's buckets. The caller checks that a name is one S3 allows.
public interface Buckets {
    /// The setting that holds a JSON object, with the text of the bucket's S3 policy under `policy`.
    String ACCESS = "access";

    /// Creates a bucket in the default pool, or fails with `BUCKET_EXISTS`.
    Bucket create(
            String name, String owner, String tenant, VersioningSettings versioning, Map<String, String> settings);

    default Bucket create(String name, String owner, String tenant) {
        return create(name, owner, tenant, VersioningSettings.UNVERSIONED, Map.of());
    }

    /// Finds a bucket, or fails with `NO_SUCH_BUCKET`.
    Bucket get(String name);

    /// Lists up to `max` buckets whose names begin with `prefix` and follow `after`, in order of name.
    List<Bucket> list(String prefix, String after, int max);

    /// Deletes a bucket with its open uploads, or fails with `BUCKET_NOT_EMPTY` if it holds a version or a marker.
    void delete(String name);

    /// Fails with `WRONG_STATE` if the change would turn off versioning or object lock. `change` may be called more
    /// than once.
    void changeVersioning(String name, UnaryOperator<VersioningSettings> change);

    List<LifecycleRule> lifecycle(String name);

    void setLifecycle(String name, List<LifecycleRule> rules);

    /// An opaque text that the caller keeps with the bucket. Fast enough to call on every request.
    @Nullable
    String setting(String name, String setting);

    /// Up to `max` of the distinct values that the bucket's versions have for [Description#ACL].
    List<String> objectAcls(String name, int max);

    /// Changes such a text atomically, where null means none. `change` may be called more than once. Fails with
    /// `WRONG_STATE` if it would give a published bucket a policy that denies reading.
    void changeSetting(String name, String setting, UnaryOperator<@Nullable String> change);
}
