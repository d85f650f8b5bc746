package strew.gateway.admin;

import static strew.gateway.admin.api.BucketApi.BUCKET;
import static strew.gateway.admin.api.BucketApi.BUCKETS;
import static strew.gateway.admin.api.BucketApi.LIMITS;
import static strew.gateway.admin.api.BucketApi.OWNER;
import static strew.gateway.admin.api.BucketApi.SETTINGS;
import static strew.gateway.admin.api.BucketApi.WATCH;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import strew.gateway.admin.api.BucketApi;
import strew.gateway.admin.api.BucketApi.CreatedBucket;
import strew.gateway.admin.api.BucketApi.Listed;
import strew.gateway.admin.api.BucketApi.NewBucket;
import strew.gateway.admin.api.BucketApi.Owner;
import strew.gateway.admin.api.BucketApi.Watch;
import strew.gateway.admin.api.Page;
import strew.gateway.s3.access.Exposure;
import strew.gateway.s3.error.S3Errors;
import strew.store.Bucket;
import strew.store.Buckets;
import strew.store.StoreException;
import strew.store.admin.BucketLimits;
import strew.store.admin.BucketSettings.Details;
import strew.store.admin.User;
import strew.store.admin.WatchFilter;

/// Buckets, with their owners and their watches for overdue backups.
final class BucketRoutes {

    static final List<Route> ALL = List.of(
            Route.get(BUCKETS, BucketRoutes::list),
            Route.change("bucket.create", "POST", BUCKETS, 201, BucketRoutes::create)
                    .reading(NewBucket.class),
            Route.get(BUCKET, BucketRoutes::get),
            Route.change("bucket.owner.set", "PUT", OWNER, 200, BucketRoutes::setOwner)
                    .reading(Owner.class)
                    .conditional(),
            Route.change("bucket.watch.set", "PUT", WATCH, 200, BucketRoutes::setWatch)
                    .reading(Watch.class)
                    .conditional(),
            Route.change("bucket.watch.clear", "DELETE", WATCH, 200, BucketRoutes::clearWatch)
                    .conditional(),
            Route.get(SETTINGS, call -> BucketDescription.of(call.service().store(), call.variable("bucket"))),
            Route.change("bucket.limits.set", "PUT", LIMITS, 200, BucketRoutes::setLimits)
                    .reading(BucketLimits.class)
                    .conditional());

    private BucketRoutes() {}

    private static Page<Listed> list(AdminCall call) throws IOException {
        Buckets buckets = call.service().store().buckets();
        if (call.query().containsKey("watched")) {
            return Paging.within(call, call.admin().buckets().watched(), Details::name)
                    .map(bucket -> show(call, bucket));
        }
        if (!call.query().containsKey("search")) {
            return Paging.of(call, call.admin().buckets()::list, Details::name).map(bucket -> show(call, bucket));
        }
        // Only the page's own buckets are worth the many rows that their figures take.
        return Paging.searched(
                        call,
                        (after, max) -> buckets.list("", after, max),
                        Bucket::name,
                        bucket -> Stream.of(bucket.name(), bucket.owner(), bucket.pool()))
                .map(bucket -> show(call, call.admin().buckets().get(bucket.name())));
    }

    static Listed get(AdminCall call) {
        return show(call, call.admin().buckets().get(call.variable("bucket")));
    }

    /// A bucket may have been removed since it was listed.
    private static Listed show(AdminCall call, Details bucket) {
        Exposure exposure = S3Errors.unless(
                StoreException.Reason.NO_SUCH_BUCKET,
                () -> Exposure.of(call.service().store().buckets(), bucket.name()));
        return new Listed(bucket, exposure != null && exposure.isPublic());
    }

    private static Listed setLimits(AdminCall call) {
        call.admin().buckets().setLimits(call.variable("bucket"), call.body(BucketLimits.class));
        return get(call);
    }

    private static CreatedBucket create(AdminCall call) {
        NewBucket wanted = call.body(NewBucket.class);
        BucketApi.checkName(wanted.name(), "name");
        String owner = Objects.requireNonNullElse(wanted.owner(), User.ROOT);
        Details bucket = call.admin().buckets().create(wanted.name(), owner, wanted.pool());
        return new CreatedBucket(bucket, false, call.admin().kits().warningsAbout(wanted.name()));
    }

    private static Listed setOwner(AdminCall call) {
        call.admin()
                .buckets()
                .setOwner(call.variable("bucket"), call.body(Owner.class).owner());
        return get(call);
    }

    private static Listed setWatch(AdminCall call) {
        Watch wanted = call.body(Watch.class);
        var filter = new WatchFilter(Objects.requireNonNullElse(wanted.prefix(), ""), wanted.minBytes());
        call.admin().buckets().setWatch(call.variable("bucket"), wanted.watch(), filter);
        return get(call);
    }

    private static Listed clearWatch(AdminCall call) {
        call.admin().buckets().setWatch(call.variable("bucket"), null, WatchFilter.ANY);
        return get(call);
    }
}
