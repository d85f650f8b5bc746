package strew.store.access;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import strew.store.Plurals;
import strew.store.StoreException;
import strew.store.admin.Policy;
import strew.store.catalog.Lookup;
import strew.store.catalog.Table;
import strew.store.catalog.Transaction;
import strew.store.catalog.View;
import strew.store.clouds.CloudRecord;
import strew.store.clouds.TrackedCloud;
import strew.store.objects.BucketRecord;
import strew.store.pool.Pool;
import strew.store.pool.Pools;

/// Whether kits hold enough of a pool's clouds. A kit's file names the clouds as they were when it was issued.
public final class KitReach {
    private static final int MOST_NAMED = 20;
    private static final int FIRST_POOL = 1;

    private record Held(UserRecord user, UserRecord.Kit kit) {
        @Override
        public String toString() {
            return "kit %d of %s".formatted(kit.serial(), user.name());
        }
    }

    private final Lookup catalog;
    private final Pools pools;
    private final List<Held> kits;

    private KitReach(Lookup catalog, Pools pools, Stream<UserRecord> users) {
        this.catalog = catalog;
        this.pools = pools;
        this.kits = users.flatMap(user -> user.kits().stream().map(kit -> new Held(user, kit)))
                .toList();
    }

    public static KitReach of(View catalog, Pools pools) {
        return new KitReach(
                catalog, pools, Streams.stream(catalog.rows(Table.USER.key())).map(row -> row.as(UserRecord.class)));
    }

    /// Refuses a move after which a kit that restores the bucket now might not.
    public static void checkMove(Transaction transaction, Pools pools, BucketRecord bucket, Pool to) {
        Pool from = pools.withId(bucket.pool());
        if (!bucket.published() || covers(from, to)) {
            return;
        }
        var reach = new KitReach(transaction, pools, UserRecord.all(transaction).stream());
        List<Held> harmed = reach.opening(bucket)
                .filter(held -> reach.surelyHeld(held, to) < to.k())
                .filter(held -> bucket.moving() || perhapsHeld(held, from) >= from.k())
                .toList();
        if (!harmed.isEmpty()) {
            throw StoreException.refused(
                    "After the move, %s To go on, give --break-kits, or break_kits in the API, and issue new kits.",
                    reach.explain(harmed, bucket, to));
        }
    }

    /// A sentence for each published bucket that some kit which opens it has too few clouds for.
    public static List<String> warnings(View catalog, Pools pools) {
        List<BucketRecord> published = Streams.stream(BucketRecord.all(catalog))
                .filter(BucketRecord::published)
                .toList();
        if (published.isEmpty()) {
            return List.of();
        }
        KitReach reach = of(catalog, pools);
        // A kit whose clouds are unknown may work, and a warning about it could never be cleared.
        return published.stream()
                .flatMap(bucket -> reach.warn(bucket, held -> held.kit().clouds() != null).stream())
                .toList();
    }

    /// Names the kits that may read the bucket but have too few of its pool's clouds, if there are any.
    public List<String> warnings(String bucket) {
        BucketRecord found = catalog.read(BucketRecord.key(bucket), BucketRecord.class);
        return found == null ? List.of() : warn(found, held -> !coveredAtIssue(held, pools.withId(found.pool())));
    }

    /// The warnings of one kit, about the published buckets.
    List<String> warnings(int serial, Iterable<BucketRecord> buckets) {
        return Streams.stream(buckets)
                .filter(BucketRecord::published)
                .flatMap(bucket ->
                        warn(
                                bucket,
                                held -> held.kit().serial() == serial
                                        && held.kit().clouds() != null)
                                .stream())
                .toList();
    }

    /// Names the kits that may give a cloud's earlier place, if there are any.
    public List<String> afterReplacing(String cloud) {
        List<Held> outdated = kits.stream()
                .filter(held ->
                        held.kit().clouds() == null || held.kit().clouds().containsKey(cloud))
                .toList();
        return outdated.isEmpty()
                ? List.of()
                : List.of("If cloud %s is at a new place, these kits cannot read it, and need to be issued again: %s."
                        .formatted(cloud, list(Lists.transform(outdated, Held::toString))));
    }

    private List<String> warn(BucketRecord bucket, Predicate<Held> which) {
        Pool pool = pools.withId(bucket.pool());
        List<Held> lacking = opening(bucket)
                .filter(which)
                .filter(held -> surelyHeld(held, pool) < pool.k())
                .toList();
        return lacking.isEmpty()
                ? List.of()
                : List.of("Until they are issued again, " + explain(lacking, bucket, pool));
    }

    /// `strew kit` issues none that lacks k clouds of any pool, and the store's first pool is older than every kit.
    private boolean coveredAtIssue(Held held, Pool pool) {
        return held.kit().clouds() == null
                && pools.all().stream().anyMatch(first -> first.id() == FIRST_POOL && covers(first, pool))
                && names(pool).stream().allMatch(name -> generation(name) == 0);
    }

    /// Whether any k of one pool's clouds are enough for the other.
    private static boolean covers(Pool one, Pool other) {
        long outside =
                names(one).stream().filter(name -> !names(other).contains(name)).count();
        return one.k() - outside >= other.k();
    }

    private Stream<Held> opening(BucketRecord bucket) {
        Policy policy = PolicyRows.of(catalog, bucket);
        return kits.stream()
                .filter(held -> policy.admits(
                        held.user().withAttributes(held.kit().attributes()).show(), bucket.owner(), Policy.Right.READ));
    }

    /// The pool's clouds that the kit has, and that have not been replaced since.
    private long surelyHeld(Held held, Pool pool) {
        Map<String, Integer> clouds = held.kit().clouds();
        return clouds == null
                ? 0
                : names(pool).stream()
                        .filter(name -> clouds.getOrDefault(name, -1) == generation(name))
                        .count();
    }

    private static long perhapsHeld(Held held, Pool pool) {
        Map<String, Integer> clouds = held.kit().clouds();
        return names(pool).stream()
                .filter(name -> clouds == null || clouds.containsKey(name))
                .count();
    }

    private int generation(String cloud) {
        CloudRecord record = CloudRecord.find(catalog, cloud);
        return record == null ? 0 : record.generation();
    }

    private String explain(List<Held> lacking, BucketRecord bucket, Pool pool) {
        List<String> each = new ArrayList<>();
        for (Held held : lacking) {
            long sure = surelyHeld(held, pool);
            long replaced = perhapsHeld(held, pool) - sure;
            each.add(
                    held.kit().clouds() == null
                            ? held + " (its clouds are not recorded)"
                            : "%s (has %d%s)"
                                    .formatted(
                                            held,
                                            sure,
                                            replaced == 0 ? "" : ", and %d since replaced".formatted(replaced)));
        }
        return "these kits may not restore bucket %s, as pool %s needs %d of the clouds %s: %s."
                .formatted(bucket.name(), pool.name(), pool.k(), String.join(", ", names(pool)), list(each));
    }

    private static String list(List<String> kits) {
        return kits.stream().limit(MOST_NAMED).collect(Collectors.joining(", "))
                + (kits.size() > MOST_NAMED ? " and " + Plurals.count(kits.size() - MOST_NAMED, "other") : "");
    }

    private static List<String> names(Pool pool) {
        return Lists.transform(pool.clouds(), TrackedCloud::name);
    }
}
