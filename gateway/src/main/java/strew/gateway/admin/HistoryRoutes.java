package strew.gateway.admin;

import static strew.gateway.admin.api.HistoryApi.REMOVALS;
import static strew.gateway.admin.api.HistoryApi.REMOVED_BUCKETS;
import static strew.gateway.admin.api.HistoryApi.TIMELINE;

import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.admin.api.HistoryApi;
import strew.gateway.admin.api.HistoryApi.Removals;
import strew.gateway.admin.api.HistoryApi.RemovedBuckets;
import strew.gateway.admin.api.Page;
import strew.store.History;
import strew.store.History.RemovedBucket;

/// What has been deleted or overwritten, and can still be brought back.
final class HistoryRoutes {
    static final List<Route> ALL = List.of(
            Route.auditedGet("history.list", REMOVALS, HistoryRoutes::removals),
            Route.get(TIMELINE, call -> call.service().store().history().timeline(call.variable("bucket"))),
            Route.auditedGet("history.buckets", REMOVED_BUCKETS, HistoryRoutes::removedBuckets));

    private HistoryRoutes() {}

    private static Removals removals(AdminCall call) {
        History history = call.service().store().history();
        Instant now = now(history);
        Instant since = since(call, now);
        String after = Paging.after(call);
        History.Page page = history.list(
                call.variable("bucket"),
                call.query().getOrDefault("prefix", ""),
                since,
                after.isEmpty() ? null : after,
                Paging.limit(call));
        return new Removals(now, page.earliest(), since, page.buckets(), page.removals(), page.next());
    }

    private static RemovedBuckets removedBuckets(AdminCall call) throws IOException {
        History history = call.service().store().history();
        Instant now = now(history);
        Instant since = since(call, now);
        Page<RemovedBucket> page = Paging.of(call, history::removedBuckets, RemovedBucket::name);
        return new RemovedBuckets(
                now,
                history.summary().earliest(),
                since,
                page.items().stream()
                        .filter(bucket -> since == null || !bucket.time().isBefore(since))
                        .toList(),
                page.next());
    }

    /// The store's time, as exactly as history dates its rows.
    static Instant now(History history) {
        return history.now().truncatedTo(ChronoUnit.MILLIS);
    }

    private static @Nullable Instant since(AdminCall call, Instant now) {
        String text = call.query().get("since");
        return text == null ? null : HistoryApi.moment(text, "since").resolve(now);
    }
}
