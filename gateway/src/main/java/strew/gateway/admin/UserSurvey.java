package strew.gateway.admin;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.UserApi.BucketRights;
import strew.gateway.admin.api.UserApi.Departure;
import strew.gateway.config.Units;
import strew.gateway.s3.access.AccessSurvey;
import strew.gateway.s3.access.Exposure;
import strew.gateway.s3.access.Reach;
import strew.store.Bucket;
import strew.store.admin.BucketSettings;
import strew.store.admin.Policy;
import strew.store.admin.Tenants.Tenant;
import strew.store.admin.User;
import strew.store.engine.Store;

/// What one user reaches, bucket by bucket, and what a change to the user would do.
record UserSurvey(Store store, User user) {
    /// The buckets, after the name `after`, on which they have any right, or would but for a Deny.
    Stream<BucketRights> rightsAfter(String after) {
        return bucketsAfter(store, after)
                .map(bucket -> new BucketRights(bucket.name(), reach(bucket, user)))
                .filter(rights -> !rights.reach().by().isEmpty());
    }

    /// The buckets on which they would have less with these changes to their attributes.
    List<String> lostBy(Set<String> give, Set<String> take) {
        User changed = user.withAttributes(new TreeSet<>(Sets.union(Sets.difference(user.attributes(), take), give)));
        return bucketsAfter(store, "")
                .filter(bucket -> reach(bucket, changed).lacksAnyOf(reach(bucket, user)))
                .map(Bucket::name)
                .toList();
    }

    Departure departure(@Nullable String heir) {
        BucketSettings settings = store.admin().buckets();
        List<String> owned = new ArrayList<>();
        List<String> toRekey = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        long bytes = 0;
        for (Bucket bucket : bucketsAfter(store, "").toList()) {
            Policy formulas = settings.policy(bucket.name());
            Exposure exposure = Exposure.of(store.buckets(), bucket.name());
            boolean owns = bucket.owner().equals(user.name());
            if (owns) {
                owned.add(bucket.name());
                bytes += settings.get(bucket.name()).bytes();
            }
            if (formulas.admits(user, bucket.owner(), Policy.Right.READ)) {
                toRekey.add(bucket.name());
            }
            if (owns && exposure.sharesAnything()) {
                warnings.add("Bucket %s stays open to %s, by its S3 policy or ACLs."
                        .formatted(bucket.name(), exposure.isPublic() ? "everyone" : "others"));
            } else if (exposure.sharers().contains(user.name())) {
                warnings.add("Objects that %s shared in bucket %s stay open, by their ACLs."
                        .formatted(user.name(), bucket.name()));
            }
        }
        if (heir != null) {
            warnOfQuota(heir, bytes, warnings);
        }
        return new Departure(owned, toRekey, warnings);
    }

    private void warnOfQuota(String heir, long bytes, List<String> warnings) {
        String name =
                heir.equals(User.ROOT) ? heir : store.admin().users().get(heir).tenant();
        Tenant tenant = store.admin().tenants().find(name);
        Long quota = tenant == null || name.equals(user.tenant()) || bytes == 0 ? null : tenant.quotaBytes();
        if (tenant != null && quota != null && tenant.usedBytes() + bytes > quota) {
            warnings.add("Tenant %s would hold %s, over its quota of %s, so all its buckets would refuse new data."
                    .formatted(name, Units.formatSize(tenant.usedBytes() + bytes), Units.formatSize(quota)));
        }
    }

    private Reach reach(Bucket bucket, User who) {
        return new AccessSurvey(store, bucket.name())
                .of(who, store.admin().buckets().policy(bucket.name()));
    }

    static Stream<Bucket> bucketsAfter(Store store, String name) {
        return Paging.all((after, max) -> store.buckets().list("", after, max), name, Bucket::name);
    }
}
