package strew.store.jobs;

import com.google.common.base.Utf8;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.store.StoreException;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;
import strew.store.catalog.Batch;
import strew.store.catalog.Records;
import strew.store.cluster.Cluster;
import strew.store.runtime.Host;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/// A job of this gateway's, whose state is in memory first.
final class LoggedJob implements JobLog.Run {
    /// Reports are kept as the admin API shows them.
    static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .build();

    private static final Logger LOG = LoggerFactory.getLogger(LoggedJob.class);
    private static final long MOST_LIST_BYTES = 64 << 20;

    private record End(Outcome outcome, long time) {}

    private final Host host;
    private final Cluster cluster;
    private final String id;
    private final String by;
    private final String request;
    private final @Nullable String reference;
    private final long started;
    private final Runnable cancel;
    // Guards the lists, and keeps an older state from being saved over a newer one.
    private final Lock saving = new ReentrantLock();
    private final Map<String, Long> counts = new TreeMap<>();
    /// Each list's items since its last full row.
    private final Map<String, List<String>> tails = new TreeMap<>();
    private long listBytes;
    private volatile JobLog.Step step = new JobLog.Step("starting", 0, 0);
    private volatile @Nullable Long estimate;
    private volatile @Nullable String report;
    private volatile boolean cancelled;
    private volatile @Nullable End end;
    private volatile JobRows.@Nullable Stored saved;

    LoggedJob(
            Host host,
            Cluster cluster,
            String by,
            String request,
            @Nullable String reference,
            long started,
            Runnable cancel) {
        this.host = host;
        this.cluster = cluster;
        this.id = HexFormat.of().formatHex(host.randomBytes(16));
        this.by = by;
        this.request = request;
        this.reference = reference;
        this.started = started;
        this.cancel = cancel;
    }

    @Override
    public String id() {
        return id;
    }

    JobLog.Entry entry() {
        End last = end; // First, so that an entry which has ended has its report.
        return new JobLog.Entry(
                id,
                by,
                request,
                reference,
                started,
                step,
                estimate,
                report,
                last == null ? null : last.outcome(),
                last == null ? null : last.time());
    }

    boolean running() {
        return end == null;
    }

    /// Whether the catalog has its end.
    boolean settled() {
        JobRows.Stored last = saved;
        return last != null && last.entry().outcome() != null;
    }

    void cancel() {
        if (running()) {
            cancelled = true;
            cancel.run();
        }
    }

    @Override
    public boolean cancelled() {
        return cancelled;
    }

    @Override
    public void step(String name, long done, long total) {
        if (cancelled) {
            throw new CancellationException();
        }
        step = new JobLog.Step(name, done, total);
    }

    @Override
    public synchronized void estimate(long downloadBytes) {
        Long earlier = estimate;
        estimate = downloadBytes + (earlier == null ? 0 : earlier);
    }

    @Override
    public void found(Object soFar) {
        report = JSON.writeValueAsString(soFar);
    }

    @Override
    public void add(String list, Object item) {
        String json = JSON.writeValueAsString(item);
        saving.lock();
        try {
            if (listBytes < MOST_LIST_BYTES) {
                List<String> tail = tails.computeIfAbsent(list, _ -> new ArrayList<>());
                if (tail.size() == JobRows.ITEMS_A_ROW) {
                    save();
                    tail.clear();
                }
                tail.add(json);
                counts.merge(list, 1L, Long::sum);
                listBytes += Utf8.encodedLength(json);
            }
        } finally {
            saving.unlock();
        }
    }

    @Override
    public void end(Outcome outcome, @Nullable Object whole) {
        if (whole != null) {
            found(whole);
        }
        // Saved before it shows here, so that whoever sees the end finds it on the other gateways too.
        saving.lock();
        End reached = new End(outcome, host.now().toEpochMilli());
        try {
            save(entry().endedAs(outcome, reached.time()));
        } catch (StoreException e) {
            LOG.debug("The end of job {} is not recorded yet.", id, e);
        } finally {
            end = reached;
            saving.unlock();
        }
    }

    /// Writes what has changed since the last time.
    void save() {
        saving.lock();
        try {
            save(entry());
        } finally {
            saving.unlock();
        }
    }

    private void save(JobLog.Entry entry) {
        var now = new JobRows.Stored(cluster.id(), entry, new TreeMap<>(counts), listBytes);
        JobRows.Stored was = saved;
        if (now.equals(was)) {
            return;
        }
        Batch batch = new Batch();
        JobRows.store(batch, now);
        counts.forEach((list, count) -> {
            if (was == null || !count.equals(was.lists().get(list))) {
                batch.write(
                        JobRows.itemsAt(id, list, count - 1),
                        Records.encode(new JobRows.Items(tails.getOrDefault(list, List.of()))));
            }
        });
        cluster.catalog().apply(batch);
        saved = now;
    }
}
