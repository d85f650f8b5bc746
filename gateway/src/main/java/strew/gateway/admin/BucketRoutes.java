package strew.gateway.admin;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.S3Exception;
import strew.store.admin.BucketSettings.Details;
import strew.store.admin.User;
import strew.store.admin.WatchFilter;
import tools.jackson.databind.node.ObjectNode;

/// Buckets, with their owners and watches.
final class BucketRoutes {
    private static final String BUCKETS = "/v1/buckets";
    static final String BUCKET = BUCKETS + "/{bucket}";

    static final List<Route> ALL = List.of(
            Route.get(BUCKETS, call -> Page.of(call, call.admin().buckets()::list, Details::name)),
            Route.change("bucket.create", "POST", BUCKETS, 201, BucketRoutes::create)
                    .reading(NewBucket.class),
            Route.get(BUCKET, BucketRoutes::get),
            Route.change("bucket.owner.set", "PUT", BUCKET + "/owner", 200, BucketRoutes::setOwner)
                    .reading(Owner.class),
            Route.change("bucket.watch.set", "PUT", BUCKET + "/watch", 200, BucketRoutes::setWatch)
                    .reading(Watch.class),
            Route.change("bucket.watch.clear", "DELETE", BUCKET + "/watch", 200, BucketRoutes::clearWatch));

    record NewBucket(
            String name, @Nullable String owner, @Nullable String pool) {
        NewBucket {
            Json.require(name, "name");
        }
    }

    record Owner(String owner) {
        Owner {
            Json.require(owner, "owner");
        }
    }

    record Watch(Duration watch, @Nullable String prefix, long minBytes) {
        Watch {
            Json.require(watch, "watch");
        }
    }

    private BucketRoutes() {}

    static Details get(AdminCall call) {
        return call.admin().buckets().get(call.variable("bucket"));
    }

    private static ObjectNode create(AdminCall call) {
        NewBucket wanted = call.body(NewBucket.class);
        try {
            ObjectName.checkBucket(wanted.name());
        } catch (S3Exception e) {
            throw new ProblemException(ProblemCode.BAD_VALUE, String.valueOf(e.getMessage()), "name");
        }
        String owner = Objects.requireNonNullElse(wanted.owner(), User.ROOT);
        ObjectNode bucket = Json.MAPPER.valueToTree(call.admin().buckets().create(wanted.name(), owner, wanted.pool()));
        return bucket.putPOJO("warnings", call.admin().kits().warningsAbout(wanted.name()));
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
