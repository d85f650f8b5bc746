package strew.gateway.s3.settings;

import java.io.IOException;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.Subresource;
import strew.store.Buckets;
import strew.store.admin.Policy;

/// Hands a request to the family of its setting. A change that returns has succeeded, and is answered here.
public final class Settings {
    private final Buckets buckets;
    private final Targets targets;
    private final Documents documents;

    public Settings(Buckets buckets, Targets targets, Documents documents) {
        this.buckets = buckets;
        this.targets = targets;
        this.documents = documents;
    }

    public void serve(Call call, Operation.OnBucketSetting operation) throws IOException {
        var access = new AccessSettings(buckets, documents);
        Setting<String> setting = switch (operation.setting()) {
            case ACL -> new AclSettings.OfBucket(access, documents);
            case CORS -> new CorsSetting(buckets, documents);
            case ENCRYPTION -> new EncryptionSetting(buckets, documents);
            case LIFECYCLE -> new LifecycleSetting(buckets, documents);
            // An empty location means `us-east-1`.
            case LOCATION -> (_, _) -> call.respond("LocationConstraint", _ -> {});
            case OBJECT_LOCK -> new LockSettings.OfBucket(buckets, documents);
            case OWNERSHIP_CONTROLS -> access.new OwnershipControls();
            case POLICY -> access.new Policy();
            case POLICY_STATUS -> AccessSettings::status;
            case PUBLIC_ACCESS_BLOCK -> access.new PublicAccessBlock();
            case REPLICATION -> new AbsentFeatures.NotFound(S3Error.REPLICATION_CONFIGURATION_NOT_FOUND_ERROR);
            case TAGGING -> new TagSettings.OfBucket(buckets, documents);
            case VERSIONING -> new VersioningSetting(buckets, documents);
            case WEBSITE -> new AbsentFeatures.NotFound(S3Error.NO_SUCH_WEBSITE_CONFIGURATION);
            case ACCELERATE -> new AbsentFeatures.Acceleration(buckets, documents);
            case LOGGING -> new AbsentFeatures.Empty(documents, "BucketLoggingStatus");
            case NOTIFICATION -> new AbsentFeatures.Empty(documents, "NotificationConfiguration");
            case REQUEST_PAYMENT -> new AbsentFeatures.RequestPayment(documents);
            case ANALYTICS -> new AbsentFeatures.EmptyList("ListBucketAnalyticsConfigurationResult");
            case INTELLIGENT_TIERING ->
                new AbsentFeatures.EmptyList("ListBucketIntelligentTieringConfigurationsOutput");
            case INVENTORY -> new AbsentFeatures.EmptyList("ListInventoryConfigurationsResult");
            case METRICS -> new AbsentFeatures.EmptyList("ListMetricsConfigurationsResult");
        };
        boolean silent = operation.setting() == Subresource.OfBucket.POLICY
                || operation.setting() == Subresource.OfBucket.TAGGING;
        serve(call, setting, operation.bucket(), operation.method(), silent ? 204 : 200);
    }

    public void serve(Call call, Operation.OnObjectSetting operation) throws IOException {
        Setting<ObjectName> setting = switch (operation.setting()) {
            case ACL -> new AclSettings.OfObject(targets, documents);
            case LEGAL_HOLD -> new LockSettings.LegalHold(targets, documents);
            case RETENTION -> new LockSettings.OfObject(targets, documents);
            case TAGGING -> new TagSettings.OfObject(targets, documents);
        };
        serve(call, setting, operation.name(), operation.method(), 200);
    }

    private static <T> void serve(Call call, Setting<T> setting, T of, Operation.Method method, int statusOfPut)
            throws IOException {
        switch (method) {
            case GET -> setting.get(call, of);
            case PUT -> {
                setting.put(call, of);
                call.exchange().respond(statusOfPut);
            }
            case DELETE -> {
                setting.delete(call, of);
                call.exchange().respond(204);
            }
        }
    }

    static S3Exception none(S3Error absence) {
        return absence.because("The bucket has no such configuration.");
    }
}
