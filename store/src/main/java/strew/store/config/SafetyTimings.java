package strew.store.config;

import java.time.Duration;

/// The timings that the safety of data depends on, each with its reason.
///
/// Retry and polling intervals are not here, nor are limits on waits whose expiry only fails the operation.
public final class SafetyTimings {
    /// How long one check of the epoch markers lets a gateway acknowledge, delete and read, unless [Tuning#lease] says
    /// otherwise. It must exceed one listing's latency. Every start waits it out, so it is short.
    public static final Duration DEFAULT_LEASE = Duration.ofSeconds(2);

    /// How long history keeps what was deleted or overwritten, unless [Schedule#grace] says otherwise.
    public static final Duration DEFAULT_GRACE = Duration.ofDays(7);

    /// How long collection keeps a retired or orphaned blob, unless the grace period is shorter. A recovery drill may
    /// still be reading it, which the gateway cannot see. History does not need it.
    public static final Duration RETIRED_BLOB_WAIT = Duration.ofDays(1);

    /// How often a gateway on a shared catalog writes its heartbeat.
    public static final Duration HEARTBEAT = Duration.ofSeconds(1);

    /// A gateway is expelled once another has written this many heartbeats without seeing one from it. Expelling a live
    /// gateway is safe, because its batches then fail, but it aborts that gateway's requests.
    public static final int MISSED_HEARTBEATS = 5;

    /// A gateway that has not reached the shared catalog for this long may have missed a failover, so its read lease
    /// ends.
    public static final Duration CATALOG_CONTACT_LIMIT = Duration.ofSeconds(2);

    /// A cloud that does not serve its marker within this time counts as down, and its calls are cancelled.
    public static final Duration CLOUD_PROBE_LIMIT = Duration.ofSeconds(10);

    /// A write to a remote cloud needs its marker to have been read this recently, so that it does not go to an emptied
    /// or replaced bucket. A directory's marker is read before every write, because that costs nothing.
    public static final Duration REMOTE_MARKER_MAX_AGE = Duration.ofSeconds(10);

    /// How far gateways' clocks differ, and time servers step them. A larger step forward adds to no age at first.
    public static final Duration CLOCK_STEP_TOLERANCE = Duration.ofSeconds(1);

    /// How far in the future a write's date may be, and still count as a bucket's last write. A later one is taken to
    /// be wrong, or else it would silence the bucket's watch until then.
    public static final Duration FUTURE_WRITE_LEEWAY = Duration.ofMinutes(15);

    /// Clocks that differ by no more than this agree. Machines without a time server drift by a minute or two.
    public static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(5);

    /// A clock that has differed from the store's time for this long is taken to be right, unless providers contradict
    /// it. Otherwise a store that was made under a fast clock would never delete anything.
    public static final Duration CLOCK_DISPUTE_LIMIT = Duration.ofDays(1);

    /// A gap in the store's time counts towards ages once the store has run for this fraction of it, so that a gateway
    /// which runs for an hour a day keeps up.
    public static final int GAP_PER_RUNNING_TIME = 24;

    /// A gap that is longer than a long weekend raises an alert, unless the providers confirm it.
    public static final Duration LONG_GAP = Duration.ofDays(4);

    /// How long such a gap must stand before it counts. By then, history of the default length has ended anyway.
    public static final Duration LONG_GAP_WAIT = Duration.ofDays(7);

    private SafetyTimings() {}

    /// How long a new writer waits for an earlier one's lease to end. It adds 5%, since clocks run at different rates.
    public static Duration takeoverWait(Duration earlierLease) {
        return earlierLease.plus(earlierLease.dividedBy(20));
    }
}
