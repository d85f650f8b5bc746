package strew.gateway.admin;

import static strew.gateway.admin.api.BucketApi.BUCKET;
import static strew.gateway.admin.api.BucketApi.BUCKETS;
import static strew.gateway.admin.api.BucketApi.OWNER;
import static strew.gateway.admin.api.BucketApi.WATCH;

import java.util.List;
import java.util.Objects;
import strew.gateway.admin.api.BucketApi;
import strew.gateway.admin.api.BucketApi.CreatedBucket;
import strew.gateway.admin.api.BucketApi.NewBucket;
import strew.gateway.admin.api.BucketApi.Owner;
import strew.gateway.admin.api.BucketApi.Watch;
import strew.store.admin.BucketSettings.Details;
import strew.store.admin.User;
import strew.store.admin.WatchFilter;

/// Buckets, with their owners and their watches for overdue backups.
final class BucketRoutes {

    static final List<Route> ALL = List.of(
            Route.get(BUCKETS, call -> Paging.of(call, call.admin().buckets()::list, Details::name)),
            Route.change("bucket.create", "POST", BUCKETS, 201, BucketRoutes::create)
                    .reading(NewBucket.class),
            Route.get(BUCKET, BucketRoutes::get),
            Route.change("bucket.owner.set", "PUT", OWNER, 200, BucketRoutes::setOwner)
                    .reading(Owner.class),
            Route.change("bucket.watch.set", "PUT", WATCH, 200, BucketRoutes::setWatch)
                    .reading(Watch.class),
            Route.change("bucket.watch.clear", "DELETE", WATCH, 200, BucketRoutes::clearWatch));

    private BucketRoutes() {}

    static Details get(AdminCall call) {
        return call.admin().buckets().get(call.variable("bucket"));
    }

    private static CreatedBucket create(AdminCall call) {
        NewBucket wanted = call.body(NewBucket.class);
        BucketApi.checkName(wanted.name(), "name");
        String owner = Objects.requireNonNullElse(wanted.owner(), User.ROOT);
        Details bucket = call.admin().buckets().create(wanted.name(), owner, wanted.pool());
        return new CreatedBucket(bucket, call.admin().kits().warningsAbout(wanted.name()));
    }

    private static Details setOwner(AdminCall call) {
        call.admin()
                .buckets()
                .setOwner(call.variable("bucket"), call.body(Owner.class).owner());
        return get(call);
    }

    private static Details setWatch(AdminCall call) {
        Watch wanted = call.body(Watch.class);
        var filter = new WatchFilter(Objects.requireNonNullElse(wanted.prefix(), ""), wanted.minBytes());
        call.admin().buckets().setWatch(call.variable("bucket"), wanted.watch(), filter);
        return get(call);
    }

    private static Details clearWatch(AdminCall call) {
        call.admin().buckets().setWatch(call.variable("bucket"), null, WatchFilter.ANY);
        return get(call);
    }
}
