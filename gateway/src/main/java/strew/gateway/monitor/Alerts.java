package strew.gateway.monitor;

import static java.time.temporal.ChronoUnit.SECONDS;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.cloud.Expiry;
import strew.gateway.config.AlertSettings;
import strew.gateway.config.Moments;
import strew.gateway.config.Units;
import strew.store.DeletionAlarms;
import strew.store.Plurals;
import strew.store.Protection;
import strew.store.usage.Vitals;

/// The one place that decides what is an alert.
final class Alerts {
    static final List<String> NAMES = List.of(
            "data_lost",
            Alert.MASS_DELETION,
            "writes_refused",
            "cloud_down",
            "key_source_down",
            "repair_debt",
            "store_unprotected",
            "lock_renewal_late",
            "lock_lapsed",
            "cloud_tampered",
            Alert.CLOCK_IN_DOUBT,
            "job_failed",
            "disk_low",
            "bucket_stale",
            "credentials_expiring",
            "export_needed",
            "start_would_fail");

    /// Is told when an alert begins to fire, and when it ends.
    interface Listener {
        void changed(Alert alert, boolean firing);
    }

    /// A problem that becomes an alert once it has lasted for `timeout`.
    private record Trouble(String name, String subject, String message, Duration timeout) {}

    private AlertSettings settings;
    private final Listener listener;
    private final FailedJobs failedJobs = new FailedJobs();
    private Map<Alert.Id, Instant> seen = Map.of();
    private Map<Alert.Id, Alert> firing = Map.of();

    Alerts(AlertSettings settings, Listener listener) {
        this.settings = settings;
        this.listener = listener;
    }

    /// Returns the firing alerts, the most severe first. Not thread-safe.
    List<Alert> evaluate(Observation observation) {
        return evaluate(observation.time(), troubles(observation), new HashMap<>(), new LinkedHashMap<>());
    }

    /// Has those of these troubles that are still there count from when the store first had them.
    void recall(List<Alert> standing) {
        Map<Alert.Id, Instant> all = new HashMap<>(seen);
        standing.forEach(alert -> all.merge(alert.id(), alert.since(), Comparators::min));
        seen = all;
    }

    void use(AlertSettings others) {
        settings = others;
    }

    /// Takes in how jobs have ended, for the next evaluation.
    void note(List<JobSummary> jobs) {
        failedJobs.note(jobs);
    }

    /// Raises `writes_refused` while there is no store to read. Other alerts keep their state.
    List<Alert> evaluateWithoutStore(Instant time, String why) {
        return evaluate(
                time, List.of(ifLasting("writes_refused", "", why)), new HashMap<>(seen), new LinkedHashMap<>(firing));
    }

    private List<Alert> evaluate(
            Instant time, List<Trouble> troubles, Map<Alert.Id, Instant> nowSeen, Map<Alert.Id, Alert> nowFiring) {
        for (Trouble trouble : troubles) {
            var id = new Alert.Id(trouble.name(), trouble.subject());
            // A clock that has gone back must not delay the alert.
            Instant since = Collections.min(List.of(seen.getOrDefault(id, time), time));
            nowSeen.put(id, since);
            if (firing.containsKey(id) || !since.plus(trouble.timeout()).isAfter(time)) {
                nowFiring.put(id, new Alert(id.name(), id.subject(), trouble.message(), since.truncatedTo(SECONDS)));
            }
        }
        tell(firing, nowFiring, false);
        tell(nowFiring, firing, true);
        seen = nowSeen;
        firing = nowFiring;
        return List.copyOf(nowFiring.values());
    }

    private void tell(Map<Alert.Id, Alert> these, Map<Alert.Id, Alert> except, boolean fires) {
        these.forEach((id, alert) -> {
            if (!except.containsKey(id)) {
                listener.changed(alert, fires);
            }
        });
    }

    private List<Trouble> troubles(Observation observation) {
        List<Trouble> all = new ArrayList<>();
        Vitals vitals = observation.vitals();
        if (vitals.lostPacks() > 0) {
            all.add(atOnce(
                    "data_lost",
                    "",
                    "Too few clouds hold %s: `strew scrub` names the objects that cannot be read."
                            .formatted(Plurals.count(vitals.lostPacks(), "pack"))));
        }
        // Of two buckets that have had one name, the later entry is shown, which is then the earlier alarm.
        observation
                .alarms()
                .reversed()
                .forEach(alarm -> all.add(atOnce(Alert.MASS_DELETION, alarm.bucket(), describe(alarm))));
        if (!vitals.refusals().isEmpty()) {
            all.add(ifLasting("writes_refused", "", "Writes are refused. " + String.join(" ", vitals.refusals())));
        }
        vitals.status().clouds().stream()
                .filter(cloud -> !cloud.up())
                .forEach(cloud -> all.add(ifLasting(
                        "cloud_down", cloud.name(), "Cloud %s is down. %s".formatted(cloud.name(), cloud.problem()))));
        vitals.status().keySources().stream()
                .filter(source -> !source.up())
                .forEach(source -> all.add(ifLasting(
                        "key_source_down",
                        source.name(),
                        "Key source %s is down, so its pools take no writes.".formatted(source.name()))));
        Instant owedSince = vitals.debtSince();
        if (owedSince != null) {
            String message = "Repair of %s has been owed since %s."
                    .formatted(Plurals.count(vitals.debtPacks(), "pack"), owedSince.truncatedTo(SECONDS));
            if (vitals.packsWithoutSpare() > 0) {
                message += " The clouds hold no spare blob of %s."
                        .formatted(Plurals.count(vitals.packsWithoutSpare(), "pack"));
            }
            if (!owedSince.plus(settings.debtAge()).isAfter(observation.time())) {
                all.add(atOnce("repair_debt", "", message));
            } else if (vitals.packsWithoutSpare() > 0) {
                all.add(ifLasting("repair_debt", "", message));
            }
        }
        all.addAll(ofLocks(vitals.status().protection()));
        if (vitals.clockDoubt() != null) {
            all.add(atOnce(Alert.CLOCK_IN_DOUBT, "", vitals.clockDoubt()));
        }
        vitals.failedJobs().forEach((job, why) -> all.add(atOnce("job_failed", "scheduled " + job, why)));
        note(observation.jobs());
        failedJobs.at(observation.time()).forEach((work, why) -> all.add(atOnce("job_failed", work, why)));
        observation.freeDisk().forEach((disk, free) -> {
            if (free < settings.minFreeDisk()) {
                all.add(atOnce(
                        "disk_low", disk, "The disk of %s has %s free.".formatted(disk, Units.formatSize(free))));
            }
        });
        observation
                .overdue()
                .forEach(bucket -> all.add(atOnce("bucket_stale", bucket.name(), bucket.describeOverdue())));
        FileCheckResult files = observation.fileCheck();
        all.addAll(expiring(
                observation.expiries(),
                "sas_token",
                observation.time(),
                "then run `strew cloud reconnect`, or restart"));
        all.addAll(expiring(files.kits(), "kit_sas_token", observation.time(), "then give it to each kit's holder"));
        if (files.export() != null) {
            all.add(atOnce("export_needed", "", files.export()));
        }
        if (files.start() != null) {
            all.add(atOnce("start_would_fail", "", files.start()));
        }
        return all;
    }

    private List<Trouble> ofLocks(Protection protection) {
        List<Trouble> troubles = new ArrayList<>();
        if (protection.state() == Protection.State.UNPROTECTED) {
            troubles.add(ifLasting(
                    "store_unprotected", "", "Provider locks do not protect the store. " + protection.explanation()));
        }
        for (Protection.CloudLocks cloud : protection.clouds()) {
            if (cloud.tampered()) {
                troubles.add(atOnce(
                        "cloud_tampered",
                        cloud.name(),
                        ("Someone has hidden or overwritten the marker on cloud %s. Restart with new credentials, and run"
                                        + " `strew scrub --deep --repair`.")
                                .formatted(cloud.name())));
            }
            String problem = cloud.problem();
            if (problem != null) {
                boolean lapsed = cloud.renewal() == Protection.Renewal.LAPSED;
                troubles.add(ifLasting(lapsed ? "lock_lapsed" : "lock_renewal_late", cloud.name(), problem));
            }
        }
        return troubles;
    }

    private static String describe(DeletionAlarms.Alarm alarm) {
        String at = Moments.format(alarm.at(), ZoneOffset.UTC);
        if (alarm.bucket().isEmpty()) {
            return ("At %s a collection%s dropped %s (%s) from history early, and no rewind brings them back. If that"
                            + " was not meant, revoke the token. If it was, run `strew dismiss mass_deletion`.")
                    .formatted(
                            at,
                            alarm.by() == null ? "" : " by " + alarm.by(),
                            Plurals.count(alarm.objects(), "version"),
                            Units.formatSize(alarm.bytes()));
        }
        String bucket = alarm.bucket();
        return ("Bucket %s has had %,d of its %s (%s of %s) deleted or overwritten, which is far more than is usual.%s"
                        + " To undo that, stop the client and run `strew rewind %s --at %s%s`. If it was meant, run"
                        + " `strew dismiss mass_deletion %s`.")
                .formatted(
                        bucket,
                        alarm.objects(),
                        Plurals.count(alarm.held(), "object"),
                        Units.formatSize(alarm.bytes()),
                        Units.formatSize(alarm.heldBytes()),
                        alarm.by() == null ? "" : " It was begun by %s.".formatted(alarm.by()),
                        bucket,
                        at,
                        alarm.nameTaken() ? " --into " + Ascii.truncate(bucket, 55, "") + "-rewound" : "",
                        bucket);
    }

    private List<Trouble> expiring(Map<String, Expiry> ends, String key, Instant now, String nextStep) {
        return ends.entrySet().stream()
                .filter(cloud -> cloud.getValue().within(settings.expiryNotice(), now))
                .map(cloud -> atOnce(
                        "credentials_expiring",
                        cloud.getKey() + " " + key,
                        "The %s of cloud %s %s. Put a new one in the configuration, and %s."
                                .formatted(key, cloud.getKey(), cloud.getValue().describe(now), nextStep)))
                .toList();
    }

    private static Trouble atOnce(String name, String subject, String message) {
        return new Trouble(name, subject, message, Duration.ZERO);
    }

    private Trouble ifLasting(String name, String subject, String message) {
        return new Trouble(name, subject, message, settings.downFor());
    }
}
