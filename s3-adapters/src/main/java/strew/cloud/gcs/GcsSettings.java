package strew.cloud.gcs;

import static java.util.Objects.requireNonNullElse;

import com.google.api.services.storage.model.Bucket;
import com.google.api.services.storage.model.Bucket.Lifecycle.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import strew.cloud.remote.BucketReport;

/// Reads a bucket's lifecycle rules, versioning, soft delete, retention and storage class.
final class GcsSettings {
    private static final Set<String> COLD_CLASSES = Set.of("NEARLINE", "COLDLINE", "ARCHIVE");

    private GcsSettings() {}

    static void inspect(Bucket bucket, BucketReport report) {
        boolean oldVersionsExpire = bucket.getLifecycle() != null
                && inspectRules(requireNonNullElse(bucket.getLifecycle().getRule(), List.of()), report);
        if (isVersioned(bucket)) {
            if (oldVersionsExpire) {
                report.expiresVersions();
            } else {
                report.keepsVersions();
            }
        }
        if (bucket.getSoftDeletePolicy() != null) {
            long seconds = requireNonNullElse(bucket.getSoftDeletePolicy().getRetentionDurationSeconds(), 0L);
            if (seconds > 0) {
                report.softDeletes(Duration.ofSeconds(seconds).toDays());
            }
        }
        if (bucket.getRetentionPolicy() != null) {
            report.locks("a retention policy");
        }
        if (requireNonNullElse(bucket.getDefaultEventBasedHold(), false)) {
            report.locks("a default hold");
        }
        if (COLD_CLASSES.contains(requireNonNullElse(bucket.getStorageClass(), ""))) {
            report.storesIn(bucket.getStorageClass());
        }
    }

    static boolean isVersioned(Bucket bucket) {
        return bucket.getVersioning() != null
                && requireNonNullElse(bucket.getVersioning().getEnabled(), false);
    }

    /// Returns whether a rule removes the old versions of all our blobs.
    private static boolean inspectRules(List<Rule> rules, BucketReport report) {
        boolean oldVersionsExpire = false;
        for (int i = 0; i < rules.size(); i++) {
            Rule.Action action = rules.get(i).getAction();
            Rule.Condition when = requireNonNullElse(rules.get(i).getCondition(), new Rule.Condition());
            List<String> prefixes = requireNonNullElse(when.getMatchesPrefix(), List.of(""));
            boolean deletes = "Delete".equals(action.getType());
            if (isForOldVersions(when)) {
                if (deletes && prefixes.stream().anyMatch(report::touches)) {
                    report.expiresOldVersions(Integer.toString(i + 1));
                }
                // A deleted blob has no newer version, so a rule that counts them never reaches it.
                oldVersionsExpire |= deletes
                        && requireNonNullElse(when.getNumNewerVersions(), 0) == 0
                        && prefixes.stream().anyMatch(report::covers);
            } else if (prefixes.stream().anyMatch(report::touches)) {
                if (deletes) {
                    report.expires(Integer.toString(i + 1));
                } else if (action.getStorageClass() != null) {
                    report.moves(Integer.toString(i + 1), action.getStorageClass(), false);
                }
            }
        }
        return oldVersionsExpire;
    }

    private static boolean isForOldVersions(Rule.Condition when) {
        return !requireNonNullElse(when.getIsLive(), true)
                || requireNonNullElse(when.getNumNewerVersions(), 0) > 0
                || when.getDaysSinceNoncurrentTime() != null
                || when.getNoncurrentTimeBefore() != null;
    }
}
