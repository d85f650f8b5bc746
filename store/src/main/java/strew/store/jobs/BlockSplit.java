package strew.store.jobs;

import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.Plurals;
import strew.store.Progress;
import strew.store.StoreException;
import strew.store.catalog.View;
import strew.store.journal.Ledger;
import strew.store.journal.ReadView;
import strew.store.objects.BucketRecord;
import strew.store.objects.ObjectRecord;
import strew.store.objects.PendingSplit;
import strew.store.objects.Roots;
import strew.store.publish.Publisher;
import strew.store.runtime.Backoff;

/// Rewrites chunk by chunk what a published bucket holds in blocks, since a block's secret would open its other chunks
/// to a kit. Older versions, history and open uploads are rewritten too, as any of them may become current.
public final class BlockSplit {
    private static final Logger LOG = LoggerFactory.getLogger(BlockSplit.class);
    private static final String NAME = "a bucket's rewrite for kits";
    private static final Duration REST = Duration.ofMinutes(1);

    /// A bucket with so many bytes in blocks.
    private record Left(BucketRecord bucket, long bytes) {}

    private final Ledger ledger;
    private final Roots roots;
    private final BucketRewriter rewriter;
    private final Publisher publisher;
    private final Backoff retry = new Backoff(REST, Duration.ofDays(1));

    public BlockSplit(Ledger ledger, Roots roots, BucketRewriter rewriter, Publisher publisher) {
        this.ledger = ledger;
        this.roots = roots;
        this.rewriter = rewriter;
        this.publisher = publisher;
    }

    /// Returns when the bucket has nothing readable in blocks, and gives a warning of the rest.
    List<String> run(long bucketId, Progress progress) {
        // The lock may be another bucket's for days, so it is taken only if there is work.
        return endIfDone(bucketId, Progress.NONE) == null
                ? List.of()
                : rewriter.lock().take(NAME, progress, () -> finish(bucketId, progress));
    }

    /// Goes on with what a crash, a failure, a rewind or a recovery has left, and says how long to rest.
    public Duration resume() {
        boolean finished = true;
        for (long bucketId : PendingSplit.bucketIds(ledger.local())) {
            try {
                finished &= run(bucketId, Progress.NONE).isEmpty();
                publisher.tryRefresh();
            } catch (StoreException e) {
                LOG.warn("Rewriting a bucket for kits will be tried again. {}", e.getMessage());
                finished = false;
            }
        }
        if (finished) {
            retry.reset();
            return REST;
        }
        return retry.afterFailure(); // Each try downloads again what the last one could not finish.
    }

    List<String> warnings() {
        View catalog = ledger.local();
        return PendingSplit.bucketIds(catalog).stream()
                .flatMap(bucketId -> Stream.ofNullable(published(catalog, bucketId)))
                .map(bucket -> "Bucket %s is being rewritten for kits, which cannot restore all of it until then."
                        .formatted(bucket.name()))
                .toList();
    }

    private List<String> finish(long bucketId, Progress progress) {
        for (int pass = 0; pass < BucketRewriter.PASSES; pass++) {
            Left left = endIfDone(bucketId, progress);
            if (left == null) {
                return List.of();
            }
            long lost = rewriter.rewrite(
                    left.bucket(),
                    inBlocks(left.bucket()),
                    done -> progress.step("rewriting bytes for kits", Math.min(left.bytes(), done), left.bytes()));
            if (lost > 0) {
                return List.of("Kits get all of bucket %s but %s that cannot be read, which `strew scrub` names."
                        .formatted(left.bucket().name(), Plurals.count(lost, "object")));
            }
        }
        throw new StoreException(StoreException.Reason.BUSY, "The bucket's objects keep turning up in blocks.");
    }

    /// Ends the request unless something is left. No write need be waited for: each looks at the bucket as it commits.
    private @Nullable Left endIfDone(long bucketId, Progress progress) {
        if (PendingSplit.find(ledger.local(), bucketId) == null) {
            return null;
        }
        ledger.flush();
        PendingSplit request;
        try (ReadView state = ledger.forClient()) {
            request = PendingSplit.find(state.view(), bucketId);
            BucketRecord bucket = published(state.view(), bucketId);
            long bytes = request == null || bucket == null
                    ? 0
                    : rewriter.measure(state.view(), bucket, inBlocks(bucket), progress)
                            .bytes();
            if (bucket != null && bytes > 0) {
                return new Left(bucket, bytes);
            }
        }
        if (request != null) {
            ledger.commitChange(request::end);
        }
        return null;
    }

    private Predicate<ObjectRecord> inBlocks(BucketRecord bucket) {
        return record -> !roots.content(bucket, record).chunkwise();
    }

    private static @Nullable BucketRecord published(View catalog, long bucketId) {
        return Streams.stream(BucketRecord.all(catalog))
                .filter(bucket -> bucket.id() == bucketId && bucket.published())
                .findAny()
                .orElse(null);
    }
}
