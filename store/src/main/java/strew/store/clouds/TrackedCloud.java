package strew.store.clouds;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.StoreStatus.Condition;
import strew.store.config.CloudConfig;
import strew.store.config.LockPeriod;
import strew.store.config.SafetyTimings;
import strew.store.config.Tariff;
import strew.store.keys.BrokenSealException;
import strew.store.keys.Sealer;
import strew.store.runtime.Host;
import strew.store.runtime.Task;
import strew.store.usage.CloudMeter;
import strew.store.usage.Traffic;

/// One of the store's clouds, and whether it is up: whether its marker could be read when last probed.
public final class TrackedCloud {
    /// Stands for any generation, while no catalog says which is the right one.
    public static final int ANY_GENERATION = -1;

    /// Stands for any generation under any key, in a store that only reads: every chunk is verified anyway.
    public static final int OLD_PLACE = -2;

    /// As [#OLD_PLACE], where a thief may have replaced or hidden the marker: a cloud that answers is up.
    public static final int ANY_MARKER = -3;

    private static final Logger LOG = LoggerFactory.getLogger(TrackedCloud.class);
    static final Duration CALL_LIMIT = Duration.ofMinutes(30);
    private static final Outage FROZEN = new Outage(
            Outage.Kind.FROZEN, "It has not answered for " + SafetyTimings.CLOUD_PROBE_LIMIT.toSeconds() + " seconds.");
    private static final Outage UNHEARD = new Outage("It has not answered yet.");
    private static final Duration LATE = Duration.ofSeconds(1);
    /// Less than this in the time of a probe is a trickle, which does not count as answering.
    static final int LEAST_MOVED = 16 * 1024;

    /// One or more calls to a cloud.
    public interface Call<T> {
        T run(Cloud cloud) throws IOException;
    }

    /// Why a cloud is down.
    private record Outage(Kind kind, String message) {
        enum Kind {
            FROZEN,
            THROTTLED,
            UNMARKED,
            OTHER
        }

        Outage(String message) {
            this(Kind.OTHER, message);
        }
    }

    private final Host host;
    private final Sealer sealer;
    private final Runnable onReturn;
    private final TransferGate uploads;
    private final TransferGate downloads;
    private final Supplier<List<TrackedCloud>> all;
    private final CloudSpeed pace;
    private final CloudMeter meter = new CloudMeter();
    private final Reserve reserve = new Reserve(this);
    private final Set<Task<?>> calls = new LinkedHashSet<>();
    private volatile CloudConfig config;
    private volatile int generation;
    private volatile boolean everLocked;
    private volatile boolean markerCovered;
    private volatile Supplier<Instant> clock;
    private volatile long probeBegan;
    private volatile boolean probeTimedOut;
    private volatile StoreMarker.@Nullable Opened markerSeen;
    private volatile @Nullable Outage outage = UNHEARD;
    private volatile @Nullable String writeProblem;
    private volatile long probedAt;
    private volatile long timesDown;
    private volatile long answeredAt;
    private volatile long probes;
    private boolean closed;
    private CompletableFuture<Boolean> probe = CompletableFuture.completedFuture(false);

    TrackedCloud(
            Host host,
            Sealer sealer,
            CloudConfig config,
            int generation,
            TransferGate uploads,
            TransferGate downloads,
            Supplier<List<TrackedCloud>> all,
            Runnable onReturn) {
        this.host = host;
        this.sealer = sealer;
        this.config = config;
        this.generation = generation;
        this.uploads = uploads;
        this.downloads = downloads;
        this.all = all;
        this.onReturn = onReturn;
        this.pace = new CloudSpeed(host);
        this.clock = host::now;
    }

    public String name() {
        return config.name();
    }

    public CloudConfig config() {
        return config;
    }

    /// Null unless it is configured with `lock`.
    public @Nullable LockPeriod lockPeriod() {
        Duration lock = config.lock();
        return lock == null ? null : new LockPeriod(lock);
    }

    /// Whether it has locks now or once had them, so that its blobs are read and deleted by version.
    public boolean versioned() {
        return everLocked || config.lock() != null;
    }

    public void markVersioned() {
        everLocked = true;
    }

    /// Whether its marker is hidden or lies under a false version, which only someone else can have done.
    public boolean markerCovered() {
        return markerCovered;
    }

    /// The time by which its locks are dated.
    public Instant now() {
        return LockingWriter.now(host, clock.get(), config.cloud());
    }

    public void dateLocksBy(Supplier<Instant> storeClock) {
        clock = storeClock;
    }

    public CloudSpeed pace() {
        return pace;
    }

    public Reserve reserve() {
        return reserve;
    }

    public Traffic traffic() {
        return meter.traffic();
    }

    /// See [CloudMeter#classify].
    public void classifyDownload(long bytes, boolean upkeep, boolean fromClass) {
        meter.classify(bytes, upkeep, fromClass);
    }

    /// See [Cloud#bytesMoved].
    public long bytesMoved() {
        return config.cloud().bytesMoved();
    }

    public boolean up() {
        return outage == null;
    }

    /// Whether no probe has come to a verdict yet.
    boolean unheard() {
        return UNHEARD.equals(outage);
    }

    /// How many probes have found it down. Work that passes over such clouds tells by this whether it may have.
    public long timesDown() {
        return timesDown;
    }

    /// Why the cloud is down, or else why its last write failed.
    public @Nullable String problem() {
        Outage down = outage;
        String write = writeProblem;
        return down != null ? down.message() : write != null ? write : reserve.shortage();
    }

    public Condition condition() {
        Outage down = outage;
        if (down != null) {
            return down.kind() == Outage.Kind.UNMARKED ? Condition.LOST : Condition.UNREACHABLE;
        }
        if (reserve.shortage() != null) {
            return Condition.FULL;
        }
        return writeProblem != null ? Condition.UNWRITABLE : Condition.WORKING;
    }

    /// Whether it is down in the way that makes every call wait.
    public boolean frozen() {
        Outage down = outage;
        return down != null && down.kind() == Outage.Kind.FROZEN;
    }

    /// Whether it is down because it throttles everything. Its calls keep retrying, for callers that need this cloud.
    boolean busy() {
        return isBusy(outage);
    }

    private static boolean isBusy(@Nullable Outage problem) {
        return problem != null && problem.kind() == Outage.Kind.THROTTLED;
    }

    public int generationSeen() {
        StoreMarker.Opened seen = markerSeen;
        return seen == null ? 0 : seen.marker().generation();
    }

    /// The last marker that opened, whether or not it was accepted.
    public StoreMarker.@Nullable Opened markerSeen() {
        return markerSeen;
    }

    /// Whether the key of that marker is retired, as in a copy of the cloud from before a retirement.
    public boolean markerRetired() {
        StoreMarker.Opened seen = markerSeen;
        return seen != null && seen.keyId() < sealer.floor().markers();
    }

    /// From now on the cloud is at `place`, and down until a marker of that generation is found there.
    public synchronized void expect(CloudConfig place, int newGeneration) {
        config = place;
        generation = newGeneration;
        everLocked = false;
        outage = new Outage("It is being replaced.");
        probe = CompletableFuture.completedFuture(false);
        probes++;
        cancelCalls("The cloud is being replaced.");
    }

    /// From now on calls go through `place`, which is the same cloud. Those under way end as they began.
    public void reconnect(CloudConfig place) {
        Cloud old;
        CompletableFuture<Void> drained;
        synchronized (this) {
            old = config.cloud();
            everLocked = versioned();
            config = place;
            drained = CompletableFuture.allOf(Stream.concat(calls.stream().map(Task::result), Stream.of(probe))
                    .toArray(CompletableFuture<?>[]::new));
        }
        host.start("closing-" + name(), () -> {
            host.await(drained, CALL_LIMIT);
            old.close();
        });
    }

    public synchronized void priceAt(Tariff tariff) {
        config = config.withTariff(tariff);
    }

    /// Starts a call, which is cancelled if the cloud turns out to be frozen. Whoever waits calls [#suspect].
    public synchronized <T> Task<T> start(Call<T> call) {
        Cloud cloud = meter.around(config.cloud());
        Task<T> task = new Task<>(host, "cloud-" + name(), () -> {
            try {
                T result = call.run(cloud);
                answeredAt = host.nanoTime();
                return result;
            } catch (IOException e) {
                suspect();
                throw e;
            }
        });
        calls.add(task);
        var _ = task.result().whenComplete((_, _) -> forget(task));
        return task;
    }

    /// Makes a call and waits for it. A failure is a [StoreException] whose cause is the cloud's.
    public <T> T await(Call<T> call) {
        return Fanout.all(host, List.of(this), (_, cloud) -> call.run(cloud), _ -> false, Duration.ZERO)
                .only();
    }

    /// As [#await], for a call that another cloud could answer too. Empty if this one stays silent for `limit`.
    public <T> Optional<T> awaitUnlessSilent(Call<T> call, Duration limit) {
        return Fanout.unlessSilent(host, this, (_, cloud) -> call.run(cloud), limit);
    }

    /// Reads a range of a version, or with null of the latest, from inside a call. It notes the cloud's pace.
    public byte[] get(Cloud cloud, String blob, @Nullable String version, int offset, int length)
            throws CloudException {
        return downloads.pass(() -> {
            long began = host.nanoTime();
            byte[] bytes = version == null
                    ? cloud.get(blob, offset, length)
                    : cloud.versions().get(blob, version, offset, length);
            pace.record(host.since(began), length);
            return bytes;
        });
    }

    /// Writes a blob, from inside a call, locked if the cloud has locks. On a full cloud it draws on the [Reserve],
    /// which has its own calls for packs.
    public StoredBlob put(Cloud cloud, String blob, BlobContent content) throws CloudException {
        return upload(() -> putAtOnce(cloud, blob, content));
    }

    /// As [#put], even during a [TransferPause].
    public StoredBlob putAtOnce(Cloud cloud, String blob, BlobContent content) throws CloudException {
        return reserve.putDrawing(() -> send(cloud, blob, content), cloud, content.length(), 0);
    }

    /// Runs puts once no [TransferPause] holds them back. Take no lock before this, or the pause could not drain.
    <T> T upload(TransferGate.Transfer<T> puts) throws CloudException {
        return uploads.pass(puts);
    }

    /// As [#putAtOnce], but it leaves the reserve alone.
    StoredBlob send(Cloud cloud, String blob, BlobContent content) throws CloudException {
        confirm();
        try {
            StoredBlob stored = new LockingWriter(host, clock, config.lock(), cloud).store(blob, content);
            writeProblem = null;
            return stored;
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.CANCELLED) {
                writeProblem = e.getMessage();
            }
            throw e;
        }
    }

    /// Fails unless the marker was just seen, so that nothing is written into the empty mount point of an unmounted
    /// disk.
    public void confirm() throws CloudException {
        if (config.local() || !up() || host.passed(probedAt, SafetyTimings.REMOTE_MARKER_MAX_AGE)) {
            host.await(probe(), SafetyTimings.CLOUD_PROBE_LIMIT.multipliedBy(2));
        }
        Outage down = outage;
        if (down != null) {
            throw new CloudException(CloudException.Kind.TRANSIENT, down.message());
        }
    }

    /// A call failed or is late: probes the cloud, unless that was just done.
    public void suspect() {
        probeAfter(LATE);
    }

    void probeAfter(Duration rest) {
        if (host.passed(probedAt, rest)) {
            var _ = probe();
        }
    }

    /// Reads the marker, or joins the probe that is under way, and tells whether the cloud is up.
    public synchronized CompletableFuture<Boolean> probe() {
        if (probe.isDone()) {
            CompletableFuture<Boolean> started = new CompletableFuture<>();
            long number = ++probes;
            Cloud cloud = meter.around(config.cloud().urgent());
            probe = started;
            host.start("probe-" + name(), () -> {
                try {
                    runProbe(cloud, number);
                } finally {
                    started.complete(up());
                }
            });
        }
        return probe;
    }

    private void runProbe(Cloud cloud, long number) {
        long began = host.nanoTime();
        probeBegan = began;
        Map<TrackedCloud, Long> moved = Maps.toMap(all.get(), TrackedCloud::bytesMoved);
        Task<Optional<Outage>> read = new Task<>(host, "marker-" + name(), () -> {
            // Urgent calls retry only throttling, and one dropped connection is no outage.
            return findProblem(cloud).flatMap(first -> isBusy(first) ? Optional.of(first) : findProblem(cloud));
        });
        probeTimedOut = !host.await(read.result(), SafetyTimings.CLOUD_PROBE_LIMIT);
        if (!probeTimedOut) {
            Outage problem =
                    read.succeeded() ? read.result().resultNow().orElse(null) : new Outage("Its adapter failed.");
            // A cloud that throttled the probe, and served others meanwhile, is only slow.
            if (!isBusy(problem) || answeredAt - began <= 0) {
                conclude(number, problem);
            }
            return;
        }
        read.cancel(new IOException(FROZEN.message()));
        // On a saturated link the probe starves while other calls get through, to this cloud or to another.
        boolean saturated =
                moved.entrySet().stream().anyMatch(before -> before.getKey().starvesProbes(before.getValue()));
        if (answeredAt - began <= 0 && !saturated && conclude(number, FROZEN)) {
            cancelCalls(FROZEN.message());
        }
    }

    /// Whether its probes are late although bytes have moved since [#bytesMoved] gave `before`.
    private synchronized boolean starvesProbes(long before) {
        return bytesMoved() - before >= LEAST_MOVED
                && (probeTimedOut
                        || (!probe.isDone() && host.passed(probeBegan, SafetyTimings.CLOUD_PROBE_LIMIT.dividedBy(2))));
    }

    private Optional<Outage> findProblem(Cloud cloud) {
        try {
            long began = host.nanoTime();
            if (generation == ANY_MARKER) {
                cloud.list(StoreMarker.NAME, null);
                return Optional.empty();
            }
            StoreMarker.Opened found = readMarker(cloud);
            markerSeen = found;
            StoreMarker marker = found.marker();
            pace.record(host.since(began), 0);
            if (!marker.cloud().equals(name())) {
                return Optional.of(new Outage("It holds the blobs of cloud %s.".formatted(marker.cloud())));
            }
            if (generation == OLD_PLACE) {
                return Optional.empty();
            }
            if (markerRetired()) {
                return Optional.of(new Outage(describeRetiredMarker()));
            }
            return generation == ANY_GENERATION || generation == marker.generation()
                    ? Optional.empty()
                    : Optional.of(new Outage(
                            "It has been replaced: correct the configuration, or run `strew cloud replace %s`."
                                    .formatted(name())));
        } catch (IOException | StoreException e) {
            return Optional.of(describe(e));
        }
    }

    /// Only a catalog can tell that an older version is the right one, so a recovery does not look for any.
    private StoreMarker.Opened readMarker(Cloud cloud) throws IOException {
        StoreMarker.Found found = StoreMarker.find(cloud, sealer, versioned() && generation != ANY_GENERATION);
        markerCovered = found.covered();
        return found.opened();
    }

    private String describeRetiredMarker() {
        return "Its marker is sealed under a retired key, as in a copy from before a retirement: "
                + (generation == ANY_GENERATION
                        ? "it cannot vouch for the journal, but a recovery with --read-only reads its packs."
                        : "run `strew cloud replace %s`.".formatted(name()));
    }

    private Outage describe(Exception failure) {
        String advice = "if it is an unmounted disk, mount it; if its blobs are lost, run `strew cloud replace %s`."
                .formatted(name());
        return switch (failure) {
            case BrokenSealException seal ->
                new Outage(Outage.Kind.UNMARKED, "Its marker " + seal.getMessage() + ": " + advice);
            case CloudException cloud
            when cloud.kind() == CloudException.Kind.NOT_FOUND ->
                new Outage(Outage.Kind.UNMARKED, "It lacks this store's marker: " + advice);
            case CloudException cloud
            when cloud.throttled() ->
                new Outage(
                        Outage.Kind.THROTTLED,
                        "It has turned away every request for several seconds: " + cloud.getMessage());
            default -> new Outage(String.valueOf(failure.getMessage()));
        };
    }

    private boolean conclude(long number, @Nullable Outage problem) {
        boolean wasUp;
        synchronized (this) {
            if (number != probes || closed) {
                return false;
            }
            wasUp = up();
            timesDown = timesDown + (problem == null ? 0 : 1);
            outage = problem;
            probedAt = host.nanoTime();
        }
        if (problem != null && (wasUp || number == 1)) {
            LOG.warn("Cloud {} is down. {}", name(), problem.message());
        } else if (problem == null && !wasUp && number > 1) {
            LOG.info("Cloud {} is up.", name());
            onReturn.run();
        }
        return true;
    }

    /// Cancels its calls. Later failures are not counted as outages.
    synchronized void close() {
        closed = true;
        cancelCalls("The store is closed.");
    }

    private synchronized void cancelCalls(String why) {
        List.copyOf(calls).forEach(call -> call.cancel(new CloudException(CloudException.Kind.TRANSIENT, why)));
    }

    private synchronized void forget(Task<?> task) {
        calls.remove(task);
    }
}
