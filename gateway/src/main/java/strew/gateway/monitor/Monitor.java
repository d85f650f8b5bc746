package strew.gateway.monitor;

import com.google.common.collect.Comparators;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.CloudSpec;
import strew.cloud.Expiry;
import strew.store.DeletionAlarms;
import strew.store.History;
import strew.store.StoreException;
import strew.store.admin.BucketSettings;
import strew.store.engine.Store;

/// Observes the gateway every few seconds, and on demand. It makes no request to the store's clouds.
public final class Monitor implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Monitor.class);
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(250);
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(15);

    private final Store store;
    private final RequestMetrics requests;
    private final Supplier<List<JobSummary>> jobs;
    private final Supplier<FileCheckResult> fileCheck;
    private final Path state;
    private final Map<String, CloudSpec> clouds;
    private final Disks disks = new Disks();
    private final AlertNotifier notifier;
    private final Thread watcher;
    private @Nullable Metrics metrics;
    private List<BucketSettings.Details> watched = List.of();
    private List<BucketSettings.Details> buckets = List.of();
    private List<BucketSettings.Details> overdue = List.of();
    private List<DeletionAlarms.Alarm> alarms = List.of();
    private volatile List<String> warnings = List.of();
    private boolean closed;

    /// @param clouds where each cloud is, which may change
    public Monitor(
            Store store,
            AlertNotifier notifier,
            RequestMetrics requests,
            Supplier<List<JobSummary>> jobs,
            Supplier<FileCheckResult> fileCheck,
            Path state,
            Map<String, CloudSpec> clouds) {
        this.store = store;
        this.requests = requests;
        this.jobs = jobs;
        this.fileCheck = fileCheck;
        this.state = state;
        this.clouds = clouds;
        this.notifier = notifier;
        if (store.setup().readOnly()) {
            notifier.mute();
        }
        this.watcher = Thread.ofVirtual().name("monitor").start(this::watch);
    }

    private Duration interval() {
        return Comparators.min(
                LONGEST_INTERVAL,
                Comparators.max(SHORTEST_INTERVAL, notifier.settings().downFor().dividedBy(4)));
    }

    /// The firing alerts, the most severe first.
    public synchronized List<Alert> alerts() {
        return notifier.evaluate(read(), store.admin().alerts());
    }

    /// The risks that the last observation found and that are not alerts.
    public List<String> warnings() {
        return warnings;
    }

    /// The metrics, in Prometheus's text format.
    public synchronized String scrape() {
        Observation observation = read();
        if (metrics == null) {
            metrics = new Metrics(requests.registry());
        }
        return metrics.scrape(
                observation,
                history(),
                notifier.evaluate(observation, store.admin().alerts()),
                notifier.dropped());
    }

    /// Posts a test notice, and gives a sentence if that fails.
    public Optional<String> testWebhook() {
        return notifier.test();
    }

    /// Null while the catalog cannot be read, when the other metrics are needed most.
    private History.@Nullable Summary history() {
        try {
            return store.history().summary();
        } catch (StoreException e) {
            log.debug("History's size cannot be read.", e);
            return null;
        }
    }

    private void watch() {
        try {
            while (true) {
                Thread.sleep(interval());
                poll();
            }
        } catch (InterruptedException _) {
            log.debug("The monitor has stopped.");
        }
    }

    private synchronized void poll() {
        try {
            if (!closed) {
                alerts();
            }
        } catch (RuntimeException e) {
            log.error("The alerts cannot be evaluated.", e);
        }
    }

    private Observation read() {
        try {
            alarms = store.alarms().standing();
            buckets = store.admin().buckets().first(Metrics.MOST_BUCKETS);
            watched = store.admin().buckets().watched();
            overdue = watched.isEmpty() ? List.of() : store.admin().buckets().overdue();
        } catch (StoreException e) {
            // A gateway that has been superseded reads nothing, and must still say that it refuses writes.
            log.debug("The buckets cannot be read.", e);
        }
        Map<String, Path> folders = new HashMap<>(Map.of("state", state));
        Map<String, Expiry> expiries = new TreeMap<>();
        clouds.forEach((name, spec) -> {
            Expiry.of(spec).ifPresent(end -> expiries.put(name, end));
            if (spec instanceof CloudSpec.Directory(Path folder)) {
                folders.put("cloud " + name, folder);
            }
        });
        FileCheckResult files = fileCheck.get();
        warnings = files.warnings();
        return new Observation(
                Instant.now(),
                store.meters().vitals(),
                readJobs(),
                disks.free(folders),
                watched,
                overdue,
                expiries,
                files,
                alarms,
                buckets);
    }

    /// A fault in these must not silence the other alerts.
    private List<JobSummary> readJobs() {
        try {
            return jobs.get();
        } catch (RuntimeException e) {
            log.error("The jobs cannot be read.", e);
            return List.of();
        }
    }

    /// Once this returns, the monitor no longer uses the store.
    @Override
    public synchronized void close() {
        closed = true;
        watcher.interrupt();
        notifier.leave(readJobs(), store.admin().alerts());
        if (metrics != null) {
            metrics.close();
        }
    }
}
