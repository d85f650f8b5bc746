package strew.store.access;

import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.admin.Outcome.State;
import strew.store.cluster.Cluster;
import strew.store.journal.Ledger;
import strew.store.recipe.Entry;
import strew.store.runtime.Host;
import strew.store.runtime.Loop;

/// The audit log, in the catalog. It needs no cloud, so it also records what was tried during an outage.
///
/// In the background it follows the pending changes, and those whose gateway has stopped, to their outcomes.
public final class CatalogAuditLog implements AuditLog, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CatalogAuditLog.class);
    private static final String OWN_CHANGES = "own changes";
    private static final Duration BUSY_REST = Duration.ofSeconds(1);
    private static final Duration IDLE_REST = Duration.ofSeconds(30);
    private static final Duration ASK_LIMIT = Duration.ofSeconds(30);

    private final Host host;
    private final Ledger ledger;
    private final Cluster cluster;
    private final ChangeProgress changeProgress;
    private final Outcomes outcomes;
    private final Queue<AuditedChange> own = new ConcurrentLinkedQueue<>();
    private final Loop loop;

    public CatalogAuditLog(Host host, Ledger ledger, Cluster cluster, ChangeProgress changeProgress) {
        this.host = host;
        this.ledger = ledger;
        this.cluster = cluster;
        this.changeProgress = changeProgress;
        this.outcomes = new Outcomes(ledger, changeProgress);
        this.loop = new Loop(host, "audit log", this::follow);
        cluster.answer(OWN_CHANGES, this::ownIds);
    }

    public void start() {
        loop.start();
    }

    @Override
    public Change begin(String actor, String action, String detail, Goal goal) {
        var change = new AuditedChange(ledger, outcomes, goal, this::ended);
        own.add(change);
        try {
            ledger.commitChangeLocally(transaction -> {
                AuditRows.Stored entry = AuditRows.add(transaction, host.now(), actor, action, detail);
                new OpenChange(entry.id(), changeProgress.complete(transaction, goal), false, null).store(transaction);
                change.claim(entry);
            });
        } catch (RuntimeException e) {
            own.remove(change);
            throw e;
        }
        return change;
    }

    @Override
    public Entry get(String reference) {
        Long id = Longs.tryParse(reference.split("-", 2)[0]);
        if (id == null || id < 1 || !reference.matches("\\d+-[0-9a-z]+")) {
            throw StoreException.refused("A change's reference is like 17-mjx3k2a0.");
        }
        AuditRows.Stored entry = AuditRows.find(ledger.local(), id);
        if (entry != null && entry.reference().equals(reference)) {
            return entry.show();
        }
        throw new StoreException(
                StoreException.Reason.NOT_FOUND,
                id <= AuditRows.lastId(ledger.local()) - AuditRows.KEPT
                        ? "That change is older than the audit log's entries."
                        : "The store has no such change. One that was lost with its gateway never takes effect.");
    }

    @Override
    public List<Entry> list(long before, int max) {
        return AuditRows.list(ledger.local(), before, max);
    }

    private void ended() {
        own.removeIf(AuditedChange::recorded);
        if (own.stream().anyMatch(change -> change.outcome() != null)) {
            loop.wake();
        }
    }

    private Duration follow() {
        if (ledger.stopped() != null) {
            return IDLE_REST; // The gateway that has taken over knows what reached the clouds.
        }
        boolean waiting = false;
        for (AuditedChange change : own) {
            attempt(change::follow);
            waiting |= change.outcome() != null && !change.recorded();
        }
        own.removeIf(AuditedChange::recorded);
        try {
            for (OpenChange open : abandoned()) {
                waiting = true;
                attempt(() -> adopt(open));
            }
        } catch (StoreException e) {
            LOG.debug("The open changes cannot be read.", e);
        }
        return waiting ? BUSY_REST : IDLE_REST;
    }

    /// The open changes that are not this gateway's, and that no other is still making.
    private List<OpenChange> abandoned() {
        List<OpenChange> all = OpenChange.all(ledger.local());
        Set<Long> claimed = ids(List.of(ownIds()));
        List<OpenChange> others =
                all.stream().filter(open -> !claimed.contains(open.id())).toList();
        if (ledger.readOnly()) { // The real gateway may be making the rest.
            return others.stream()
                    .filter(open -> open.committed() && open.goal().kind() == Goal.Kind.TRANSACTION)
                    .toList();
        }
        Set<Long> running = others.stream().allMatch(OpenChange::pending)
                ? Set.of()
                : ids(cluster.askOthers(OWN_CHANGES, ASK_LIMIT, "the other gateways' changes"));
        return others.stream()
                .filter(open -> open.pending() || !running.contains(open.id()))
                .toList();
    }

    private void adopt(OpenChange open) {
        var choices = new Outcomes.Choices(
                Outcome.DONE,
                new Outcome(State.PENDING, "Its gateway stopped before it ended."),
                ChangeProgress.beginsWithCommit(open.goal())
                        ? new Outcome(State.FAILED, "It was cut short before it took effect.")
                        : new Outcome(State.INTERRUPTED, "Its gateway stopped before its end was recorded."));
        Outcome outcome = outcomes.review(open.id(), choices);
        outcome = outcome.pending() ? outcomes.confirm(open.id()) : outcome;
        AuditRows.Stored entry = AuditRows.find(ledger.local(), open.id());
        if (outcome != null && entry != null) {
            LOG.info("{}", entry.describe(outcome));
        }
    }

    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (StoreException e) {
            LOG.debug("A change's outcome is not known yet.", e);
        }
    }

    private byte[] ownIds() {
        List<AuditedChange> changes = List.copyOf(own);
        ByteBuffer ids = ByteBuffer.allocate(changes.size() * Long.BYTES);
        changes.forEach(change -> ids.putLong(change.id()));
        return ids.array();
    }

    private static Set<Long> ids(List<byte[]> answers) {
        Set<Long> ids = new HashSet<>();
        for (byte[] answer : answers) {
            for (ByteBuffer buffer = ByteBuffer.wrap(answer); buffer.hasRemaining(); ) {
                ids.add(buffer.getLong());
            }
        }
        return ids;
    }

    @Override
    public void close() {
        loop.close();
    }
}
