/// Makes the catalog's changes durable on the clouds, so that a store can be rebuilt from the clouds alone.
///
/// The rest of the store reads and writes through [Ledger]. The blobs and the writer's lease are in
/// [strew.store.journal.log].
///
/// ## A commit on RocksDB
///
/// 1. [Ledger] runs the transaction. [Outbox] adds its redo and undo records to the same batch.
/// 2. [LocalShipping] wakes the [Shipper], and waits.
/// 3. The shipper seals the outbox as the next segment, records the segment's hash in the catalog, and syncs that.
/// 4. It puts the segment on the journal's clouds. **The write is durable once W of them hold it and the lease is still
///    held.** The shipper then drops those outbox entries.
/// 5. [RetainedView] gives readers a snapshot that ends with that segment, and the commit returns.
///
/// So no client sees a write before it is durable. After a crash, the undo records keep that true.
///
/// ## A commit on PostgreSQL
///
/// 1. The same batch commits in the database, if this gateway is still a member. Readers can see it from now on.
/// 2. One gateway holds the shipper's role, and runs a [LocalShipping]. On any other, [ClusterShipping] raises the
///    counter of [FlushRequests], and polls for a report.
/// 3. The shipper sees the counter, and takes steps 3 and 4 above for every gateway's transactions.
/// 4. It reports the request as served, and the commit returns.
///
/// So a write is durable before it is acknowledged, but a client may read it earlier.
///
/// ## Around a commit
///
/// - [Takeover] takes an epoch when shipping starts, unless the catalog is behind the clouds.
/// - [ReadLease] keeps a gateway that has been replaced from answering with old data.
/// - [Admission] refuses growth when the clouds are full, so that deletes still fit.
/// - [JournalMaintainer] writes [Checkpoints], copies segments to clouds that missed them, and deletes old ones.
/// - [Replay] rebuilds a catalog from the latest checkpoint and the segments after it.
@NullMarked
package strew.store.journal;

import org.jspecify.annotations.NullMarked;
