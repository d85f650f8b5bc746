package strew.cloud.s3;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ExpirationStatus;
import software.amazon.awssdk.services.s3.model.LifecycleExpiration;
import software.amazon.awssdk.services.s3.model.LifecycleRule;
import software.amazon.awssdk.services.s3.model.LifecycleRuleFilter;
import software.amazon.awssdk.services.s3.model.ObjectLockConfiguration;
import software.amazon.awssdk.services.s3.model.Transition;
import strew.cloud.remote.BucketReport;
import strew.cloud.remote.ProviderException;

/// Reads a bucket's lifecycle rules, versioning and object lock.
final class S3Settings {
    private static final Set<String> OFFLINE_CLASSES = Set.of("GLACIER", "DEEP_ARCHIVE");

    private final S3Client client;
    private final String bucket;
    private final BucketReport report;
    private final boolean backblaze;
    private boolean oldVersionsExpire;
    private boolean markersExpire;

    S3Settings(S3Client client, String bucket, boolean backblaze, BucketReport report) {
        this.client = client;
        this.bucket = bucket;
        this.report = report;
        this.backblaze = backblaze;
        this.markersExpire = backblaze; // B2 removes a marker with the last version under it.
    }

    static boolean isArchive(@Nullable String storageClass) {
        return storageClass != null && OFFLINE_CLASSES.contains(storageClass);
    }

    void inspect() {
        report.check("the lifecycle rules", this::lifecycle);
        if (!report.check("versioning", this::versioning) && backblaze && !oldVersionsExpire) {
            report.keepsVersionsByDefault();
        }
        report.check("object lock", this::objectLock);
    }

    private void lifecycle() throws ProviderException {
        List<LifecycleRule> rules = read(
                () -> client.getBucketLifecycleConfiguration(get -> get.bucket(bucket))
                        .rules(),
                List.of());
        for (LifecycleRule rule : rules) {
            if (rule.status() != ExpirationStatus.ENABLED || needsTags(rule) || !report.touches(prefixOf(rule))) {
                continue;
            }
            String name = requireNonNullElse(rule.id(), "unnamed");
            LifecycleExpiration expiry = rule.expiration();
            if (expiry != null && (expiry.date() != null || requireNonNullElse(expiry.days(), 0) > 0)) {
                report.expires(name);
            }
            for (Transition move : rule.transitions()) {
                report.moves(name, move.storageClassAsString(), isArchive(move.storageClassAsString()));
            }
            if (rule.noncurrentVersionExpiration() != null) {
                report.expiresOldVersions(name);
            }
            if (rule.noncurrentVersionTransitions().stream().anyMatch(move -> isArchive(move.storageClassAsString()))) {
                report.archivesOldVersions(name);
            }
            markersExpire |= expiry != null
                    && requireNonNullElse(expiry.expiredObjectDeleteMarker(), false)
                    && report.covers(prefixOf(rule));
            oldVersionsExpire |= rule.noncurrentVersionExpiration() != null
                    && requireNonNullElse(rule.noncurrentVersionExpiration().newerNoncurrentVersions(), 0) == 0
                    && report.covers(prefixOf(rule));
        }
    }

    private void versioning() throws ProviderException {
        BucketVersioningStatus status = S3Errors.call(() -> client.getBucketVersioning(get -> get.bucket(bucket)))
                .status();
        boolean enabled = status == BucketVersioningStatus.ENABLED;
        if (enabled && !oldVersionsExpire) {
            report.keepsVersions();
        }
        // While versioning is suspended, a delete still leaves a marker.
        if ((enabled || status == BucketVersioningStatus.SUSPENDED) && !markersExpire) {
            report.keepsDeleteMarkers();
        } else if (enabled && oldVersionsExpire) {
            report.expiresVersions();
        }
    }

    private void objectLock() throws ProviderException {
        ObjectLockConfiguration lock = read(
                () -> client.getObjectLockConfiguration(get -> get.bucket(bucket))
                        .objectLockConfiguration(),
                ObjectLockConfiguration.builder().build());
        if (lock != null && lock.rule() != null && lock.rule().defaultRetention() != null) {
            report.locks("a default retention");
        } else if (lock != null && lock.objectLockEnabled() != null) {
            report.canLock();
        }
    }

    private static <T> T read(Supplier<T> request, T unset) throws ProviderException {
        try {
            return request.get();
        } catch (AwsServiceException e) {
            if (S3Errors.isUnset(e)) {
                return unset;
            }
            throw S3Errors.explain(e);
        }
    }

    /// Our blobs have no tags.
    private static boolean needsTags(LifecycleRule rule) {
        LifecycleRuleFilter filter = rule.filter();
        return filter != null
                && (filter.tag() != null
                        || (filter.and() != null && !filter.and().tags().isEmpty()));
    }

    @SuppressWarnings("deprecation") // Old rules still have their prefix outside a filter.
    private static String prefixOf(LifecycleRule rule) {
        LifecycleRuleFilter filter = rule.filter();
        if (filter == null) {
            return Strings.nullToEmpty(rule.prefix());
        }
        return Strings.nullToEmpty(
                filter.and() == null ? filter.prefix() : filter.and().prefix());
    }
}
