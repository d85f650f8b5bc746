package strew.cloud.azure;

import com.azure.storage.blob.BlobContainerAsyncClient;
import com.azure.storage.blob.BlobServiceAsyncClient;
import com.azure.storage.blob.models.AccessTier;
import com.azure.storage.blob.models.BlobContainerProperties;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRetentionPolicy;
import strew.cloud.remote.BucketReport;

/// Reads what the storage API shows of an account's and a container's settings.
final class AzureSettings {
    private AzureSettings() {}

    static void inspect(
            BlobServiceAsyncClient service, BlobContainerAsyncClient container, String probeKey, BucketReport report) {
        report.check("versioning and the access tier", () -> {
            BlobProperties blob =
                    AzureErrors.await(container.getBlobAsyncClient(probeKey).getProperties());
            if (blob.getVersionId() != null) {
                report.keepsVersions();
            }
            if (AccessTier.COOL.equals(blob.getAccessTier()) || AccessTier.COLD.equals(blob.getAccessTier())) {
                report.storesIn("the " + blob.getAccessTier() + " tier");
            }
        });
        report.check("soft delete", () -> {
            BlobRetentionPolicy policy =
                    AzureErrors.await(service.getProperties()).getDeleteRetentionPolicy();
            if (policy != null && policy.isEnabled()) {
                report.softDeletes(policy.getDays());
            }
        });
        report.check("the immutability settings", () -> {
            BlobContainerProperties properties = AzureErrors.await(container.getProperties());
            if (properties.hasImmutabilityPolicy() || properties.hasLegalHold()) {
                report.locks("an immutability policy or legal hold");
            }
        });
        report.cannotCheck(
                "the lifecycle rules",
                "Azure shows them only in its portal and management API; make sure that none deletes or archives blobs");
    }
}
