package strew.gateway.admin.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.gateway.config.Moments;
import strew.gateway.config.Moments.Moment;
import strew.store.History.Removal;
import strew.store.History.RemovedBucket;
import strew.store.History.RewindReport;

/// What has been deleted or overwritten. A rewind is a job, [JobRequest.Rewind].
public final class HistoryApi {
    public static final String REMOVALS = BucketApi.BUCKET + "/history";
    public static final String TIMELINE = BucketApi.BUCKET + "/timeline";
    public static final String REMOVED_BUCKETS = "/v1/removed-buckets";

    /// A [Page] of one bucket's history.
    ///
    /// @param now the time by the store's clock
    /// @param earliest how far back history reaches
    /// @param since the request's, with an age counted back from `now`
    /// @param removedBuckets the buckets of this name that were removed
    public record Removals(
            Instant now,
            Instant earliest,
            @Nullable Instant since,
            List<RemovedBucket> removedBuckets,
            List<Removal> items,
            @Nullable String next) {}

    /// A [Page] of the removed buckets, by name.
    public record RemovedBuckets(
            Instant now,
            Instant earliest,
            @Nullable Instant since,
            List<RemovedBucket> items,
            @Nullable String next) {}

    /// A rewind's result. Rewinding to `began` undoes it.
    public record Rewound(@JsonUnwrapped RewindReport report, Instant at, Instant began, List<String> warnings) {}

    private HistoryApi() {}

    /// Reads a request's time or age.
    public static Moment moment(String text, String field) {
        try {
            return Moments.parseWithoutZone(text);
        } catch (IllegalArgumentException e) {
            throw new ProblemException(ProblemCode.BAD_VALUE, String.valueOf(e.getMessage()), field);
        }
    }
}
