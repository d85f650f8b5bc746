package strew.store.journal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import strew.store.StoreException;
import strew.store.journal.log.Lease;

/// How a gateway gets its transactions onto the clouds: by [LocalShipping] on RocksDB, or by [ClusterShipping] on
/// PostgreSQL.
interface Shipping extends JournalMaintenance, AutoCloseable {
    Duration FLUSH_LIMIT = Duration.ofMinutes(5);

    void start();

    /// Returns once all transactions so far are on the clouds, under a lease.
    void flush();

    /// A transaction that nobody waits for has been applied.
    void applied();

    /// What readers see. The caller closes it.
    ReadView visible();

    /// A state that is on the clouds. The caller closes it.
    ReadView durable();

    /// The writer's epoch, or 0 if a write must first wait for a [#flush].
    int readyEpoch();

    /// Returns only if the lease was held after the call began.
    void ensureLease();

    /// How much longer the writer's lease is known to last.
    Duration leaseLeft();

    /// The epoch and lease length of the writer that served the last flush.
    Lease.@Nullable Terms terms();

    /// The longest lease that a new writer here has had to wait out, or zero.
    default Duration earlierLease() {
        return Duration.ZERO;
    }

    JournalState state();

    boolean readOnly();

    /// Why this gateway will never write again, if so.
    @Nullable
    StoreException stopped();

    @Nullable
    String problem();

    @Override
    void close();
}
