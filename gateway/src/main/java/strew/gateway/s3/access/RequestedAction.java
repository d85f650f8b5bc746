package strew.gateway.s3.access;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.Subresource;
import strew.store.Bucket;

/// One action that a request needs permission for.
///
/// @param object null if it is on the bucket itself
record RequestedAction(
        Action action, Bucket bucket, @Nullable ObjectName object) {
    /// The action that an operation needs. The switch has no default, so a new operation does not compile until it is
    /// listed.
    static RequestedAction of(Operation.OnBucket operation, Bucket bucket) {
        ObjectName name = operation instanceof Operation.OnObject on ? on.name() : null;
        boolean version = name != null && name.version() != null;
        Action action = switch (operation) {
            case Operation.HeadBucket _ -> Action.HEAD_BUCKET;
            case Operation.DeleteBucket _ -> Action.DELETE_BUCKET;
            case Operation.ListObjects _, Operation.ListObjectsV2 _ -> Action.LIST_BUCKET;
            case Operation.ListObjectVersions _ -> Action.LIST_BUCKET_VERSIONS;
            case Operation.ListMultipartUploads _ -> Action.LIST_BUCKET_MULTIPART_UPLOADS;
            case Operation.ListParts _ -> Action.LIST_MULTIPART_UPLOAD_PARTS;
            case Operation.AbortMultipartUpload _ -> Action.ABORT_MULTIPART_UPLOAD;
            case Operation.GetObject _, Operation.HeadObject _, Operation.PushChunks _ ->
                reading(bucket, requireNonNull(name)).action;
            case Operation.GetObjectAttributes _ ->
                version ? Action.GET_OBJECT_VERSION_ATTRIBUTES : Action.GET_OBJECT_ATTRIBUTES;
            case Operation.Creating _,
                    Operation.UploadPart _,
                    Operation.UploadPartCopy _,
                    Operation.CompleteMultipartUpload _,
                    Operation.Push _ -> Action.PUT_OBJECT;
            case Operation.DeleteObject delete -> deleting(bucket, delete.name()).action;
            case Operation.DeleteObjects _ -> Action.DELETE_OBJECT;
            case Operation.OnBucketSetting on -> onSetting(on.setting(), on.method());
            case Operation.OnObjectSetting on -> onSetting(on.setting(), on.method(), version);
        };
        return new RequestedAction(action, bucket, name);
    }

    static RequestedAction reading(Bucket bucket, ObjectName name) {
        return new RequestedAction(
                name.version() == null ? Action.GET_OBJECT : Action.GET_OBJECT_VERSION, bucket, name);
    }

    /// Without versioning, the null version is the object itself.
    static RequestedAction deleting(Bucket bucket, ObjectName name) {
        boolean forGood = name.version() != null && bucket.versioning().versioned();
        return new RequestedAction(forGood ? Action.DELETE_OBJECT_VERSION : Action.DELETE_OBJECT, bucket, name);
    }

    /// The same action on the bucket as it is now.
    RequestedAction on(Bucket now) {
        return action == Action.DELETE_OBJECT && object != null
                ? deleting(now, object)
                : new RequestedAction(action, now, object);
    }

    String resource() {
        return object == null ? bucket.name() : bucket.name() + "/" + object.key();
    }

    private static Action onSetting(Subresource.OfBucket setting, Operation.Method method) {
        boolean get = method == Operation.Method.GET;
        return switch (setting) {
            case ACL -> get ? Action.GET_BUCKET_ACL : Action.PUT_BUCKET_ACL;
            case CORS -> get ? Action.GET_BUCKET_CORS : Action.PUT_BUCKET_CORS;
            case ENCRYPTION -> get ? Action.GET_ENCRYPTION_CONFIGURATION : Action.PUT_ENCRYPTION_CONFIGURATION;
            case LIFECYCLE -> get ? Action.GET_LIFECYCLE_CONFIGURATION : Action.PUT_LIFECYCLE_CONFIGURATION;
            case LOCATION -> Action.GET_BUCKET_LOCATION;
            case OBJECT_LOCK ->
                get ? Action.GET_BUCKET_OBJECT_LOCK_CONFIGURATION : Action.PUT_BUCKET_OBJECT_LOCK_CONFIGURATION;
            case OWNERSHIP_CONTROLS ->
                get ? Action.GET_BUCKET_OWNERSHIP_CONTROLS : Action.PUT_BUCKET_OWNERSHIP_CONTROLS;
            case POLICY ->
                method.choose(Action.GET_BUCKET_POLICY, Action.PUT_BUCKET_POLICY, Action.DELETE_BUCKET_POLICY);
            case POLICY_STATUS -> Action.GET_BUCKET_POLICY_STATUS;
            case PUBLIC_ACCESS_BLOCK ->
                get ? Action.GET_BUCKET_PUBLIC_ACCESS_BLOCK : Action.PUT_BUCKET_PUBLIC_ACCESS_BLOCK;
            case REPLICATION -> Action.GET_REPLICATION_CONFIGURATION;
            case TAGGING -> get ? Action.GET_BUCKET_TAGGING : Action.PUT_BUCKET_TAGGING;
            case VERSIONING -> get ? Action.GET_BUCKET_VERSIONING : Action.PUT_BUCKET_VERSIONING;
            case WEBSITE -> Action.GET_BUCKET_WEBSITE;
            case ACCELERATE -> get ? Action.GET_ACCELERATE_CONFIGURATION : Action.PUT_ACCELERATE_CONFIGURATION;
            case LOGGING -> get ? Action.GET_BUCKET_LOGGING : Action.PUT_BUCKET_LOGGING;
            case NOTIFICATION -> get ? Action.GET_BUCKET_NOTIFICATION : Action.PUT_BUCKET_NOTIFICATION;
            case REQUEST_PAYMENT -> get ? Action.GET_BUCKET_REQUEST_PAYMENT : Action.PUT_BUCKET_REQUEST_PAYMENT;
            case ANALYTICS -> Action.GET_ANALYTICS_CONFIGURATION;
            case INTELLIGENT_TIERING -> Action.GET_INTELLIGENT_TIERING_CONFIGURATION;
            case INVENTORY -> Action.GET_INVENTORY_CONFIGURATION;
            case METRICS -> Action.GET_METRICS_CONFIGURATION;
        };
    }

    private static Action onSetting(Subresource.OfObject setting, Operation.Method method, boolean version) {
        boolean get = method == Operation.Method.GET;
        return switch (setting) {
            case ACL ->
                version
                        ? get ? Action.GET_OBJECT_VERSION_ACL : Action.PUT_OBJECT_VERSION_ACL
                        : get ? Action.GET_OBJECT_ACL : Action.PUT_OBJECT_ACL;
            case TAGGING ->
                version
                        ? method.choose(
                                Action.GET_OBJECT_VERSION_TAGGING,
                                Action.PUT_OBJECT_VERSION_TAGGING,
                                Action.DELETE_OBJECT_VERSION_TAGGING)
                        : method.choose(
                                Action.GET_OBJECT_TAGGING, Action.PUT_OBJECT_TAGGING, Action.DELETE_OBJECT_TAGGING);
            case RETENTION -> get ? Action.GET_OBJECT_RETENTION : Action.PUT_OBJECT_RETENTION;
            case LEGAL_HOLD -> get ? Action.GET_OBJECT_LEGAL_HOLD : Action.PUT_OBJECT_LEGAL_HOLD;
        };
    }
}
