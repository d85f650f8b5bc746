package strew.gateway.admin;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.BucketApi;
import strew.gateway.s3.access.AccessSurvey;
import strew.gateway.s3.access.Exposure;
import strew.gateway.s3.access.Reach;
import strew.store.LifecycleRule;
import strew.store.Plurals;
import strew.store.VersioningSettings;
import strew.store.admin.BucketSettings.Details;
import strew.store.admin.Policy;
import strew.store.admin.User;
import strew.store.engine.Store;

/// Gathers a bucket's settings from wherever they are kept, and puts them in words.
final class BucketDescription {
    private BucketDescription() {}

    static BucketApi.Settings of(Store store, String name) {
        Details bucket = store.admin().buckets().get(name);
        VersioningSettings keeping = store.buckets().get(name).versioning();
        Policy formulas = store.admin().buckets().policy(name);
        Exposure exposure = Exposure.of(store.buckets(), name);
        var survey = new AccessSurvey(store, name);
        Map<String, Reach> users = new LinkedHashMap<>();
        Paging.all(store.admin().users()::list, "", User::name)
                .forEach(user -> users.put(user.name(), survey.of(user, formulas)));
        return new BucketApi.Settings(
                bucket,
                exposure.isPublic(),
                Ascii.toLowerCase(keeping.versioning().name()),
                keeping.locking(),
                describe(keeping.defaultRetention()),
                store.buckets().lifecycle(name).stream()
                        .map(BucketDescription::describe)
                        .toList(),
                Objects.toString(formulas.read(), null),
                Objects.toString(formulas.write(), null),
                List.copyOf(Maps.filterValues(users, Reach::reads).keySet()),
                List.copyOf(Maps.filterValues(users, Reach::writes).keySet()),
                exposure.policy(),
                exposure.grants(),
                survey.ofStranger(),
                survey.complete());
    }

    private static @Nullable String describe(VersioningSettings.@Nullable DefaultRetention retention) {
        return retention == null
                ? null
                : "%s in %s mode"
                        .formatted(
                                retention.years() > 0
                                        ? Plurals.count(retention.years(), "year")
                                        : days(retention.days()),
                                Ascii.toLowerCase(retention.mode().name()));
    }

    private static String describe(LifecycleRule rule) {
        List<String> acts = new ArrayList<>();
        if (rule.days() > 0) {
            acts.add("current versions expire after " + days(rule.days()));
        }
        if (rule.date() != null) {
            acts.add("current versions expire from " + Instant.ofEpochMilli(rule.date()));
        }
        if (rule.noncurrentDays() > 0) {
            acts.add("older versions go after " + days(rule.noncurrentDays())
                    + (rule.keptVersions() > 0 ? ", but for the newest " + rule.keptVersions() : ""));
        }
        if (rule.loneMarkers()) {
            acts.add("lone delete markers go");
        }
        if (rule.uploadDays() > 0) {
            acts.add("open uploads are aborted after " + days(rule.uploadDays()));
        }
        LifecycleRule.Filter filter = rule.filter();
        return "%s%s%s%s: %s"
                .formatted(
                        rule.id(),
                        rule.enabled() ? "" : " (disabled)",
                        filter.prefix().isEmpty() ? "" : ", under " + filter.prefix(),
                        filter.onlyByPrefix() ? "" : ", by tags or size",
                        String.join("; ", acts));
    }

    private static String days(int count) {
        return Plurals.count(count, "day");
    }
}
