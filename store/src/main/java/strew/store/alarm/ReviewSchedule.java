package strew.store.alarm;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import strew.store.journal.Ledger;
import strew.store.objects.BucketRecord;
import strew.store.objects.RemovalTally;
import strew.store.runtime.Host;

/// Decides when each bucket is reviewed. A review reads all of the bucket's rows, so the tallies decide: one is
/// due soon once enough has gone to be unusual, and after a long rest once anything has.
public final class ReviewSchedule {
    private static final Duration REST = Duration.ofSeconds(5);
    private static final Duration TIDY_EVERY = Duration.ofHours(1);

    /// How many times as long as a bucket's last review took it rests, in each case.
    private static final int SHORT_REST = 10;

    private static final int LONG_REST = 200;

    private record Last(RemovalTally tally, RemovalTally headroom, long ended, Duration took) {}

    private final Host host;
    private final Ledger ledger;
    private final MassDeletions alarms;
    private final Map<Long, Last> reviewed = new HashMap<>();
    private boolean begun;
    private long tidied;

    public ReviewSchedule(Host host, Ledger ledger, MassDeletions alarms) {
        this.host = host;
        this.ledger = ledger;
        this.alarms = alarms;
    }

    public Duration step() {
        alarms.endLapsed();
        Map<Long, RemovalTally> tallies = RemovalTally.all(ledger.local());
        boolean tidying = !begun || host.passed(tidied, TIDY_EVERY);
        if (!tidying && tallies.entrySet().stream().noneMatch(each -> isDue(each.getKey(), each.getValue()))) {
            return REST;
        }
        Map<Long, BucketRecord> buckets = MassDeletions.buckets(ledger.local());
        buckets.forEach((id, bucket) -> {
            RemovalTally tally = tallies.getOrDefault(id, RemovalTally.NONE);
            // After a recovery there is history that no tally has counted.
            if (tallies.containsKey(id) ? isDue(id, tally) : !begun) {
                review(bucket, tally);
            }
        });
        begun = true;
        reviewed.keySet().retainAll(buckets.keySet());
        tallies.keySet().stream()
                .filter(id -> !buckets.containsKey(id))
                .forEach(id -> ledger.commitChangeLocally(transaction -> RemovalTally.forget(transaction, id)));
        if (tidying) {
            alarms.tidy(buckets);
            tidied = host.nanoTime();
        }
        return REST;
    }

    private boolean isDue(long id, RemovalTally tally) {
        Last last = reviewed.get(id);
        if (last == null) {
            return true;
        }
        long versions = tally.versions() - last.tally().versions();
        long bytes = tally.bytes() - last.tally().bytes();
        boolean much = versions >= last.headroom().versions()
                || bytes > last.headroom().bytes();
        return versions != 0 && host.passed(last.ended(), last.took().multipliedBy(much ? SHORT_REST : LONG_REST));
    }

    private void review(BucketRecord bucket, RemovalTally tally) {
        long began = host.nanoTime();
        Optional<Review> review = alarms.review(bucket);
        RemovalTally headroom = review.map(
                        done -> new RemovalTally(done.headroom(Amount::count), done.headroom(Amount::bytes)))
                .orElse(RemovalTally.NONE);
        reviewed.put(bucket.id(), new Last(tally, headroom, host.nanoTime(), host.since(began)));
    }
}
