package strew.gateway.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import strew.cloud.Expiry;
import strew.gateway.config.AlertSettings;
import strew.store.DeletionAlarms;
import strew.store.History;
import strew.store.Protection;
import strew.store.StoreStatus;
import strew.store.StoreStatus.CloudStatus;
import strew.store.StoreStatus.Condition;
import strew.store.StoreStatus.KeySourceStatus;
import strew.store.admin.BucketSettings.Details;
import strew.store.usage.Totals;
import strew.store.usage.Vitals;

class AlertsTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Protection BAD_LOCKS = new Protection(
            Protection.State.UNPROTECTED,
            START,
            "Too few.",
            List.of(
                    new Protection.CloudLocks(
                            "a", null, Protection.Renewal.LATE, START, "Late.", false, 0, 7, 0, START),
                    new Protection.CloudLocks(
                            "b", null, Protection.Renewal.LAPSED, null, "Lapsed.", false, 0, 0, 0, null),
                    new Protection.CloudLocks(
                            "c", null, Protection.Renewal.CURRENT, START, null, true, 0, 0, 0, null)));
    private static final String NAME = "<b>\"x\"\\\nup 1";

    private final List<String> told = new ArrayList<>();
    private final Alerts alerts = new Alerts(
            new AlertSettings(Duration.ofMinutes(5), Duration.ofHours(1), 1000, Duration.ofDays(14), null),
            (alert, firing) -> told.add((firing ? "+" : "-") + alert.name()));

    /// All is well, or nothing is.
    private static Observation observation(int minute, boolean well, JobSummary... jobs) {
        return observation(minute, well, Protection.OFF, jobs);
    }

    private static Observation observation(int minute, boolean well, Protection protection, JobSummary... jobs) {
        var status = new StoreStatus(
                0,
                0,
                0,
                0,
                0,
                List.of(new CloudStatus(
                        NAME, well, well ? Condition.WORKING : Condition.UNREACHABLE, 0, well ? null : "Gone.")),
                List.of(),
                List.of(new KeySourceStatus("keys", "", well, 0, 0, List.of())),
                List.of(),
                protection,
                List.of());
        var vitals = well
                ? new Vitals(status, Totals.NONE, 0, null, 0, Map.of(), List.of(), Map.of(), 0, 0, 0, 0, null)
                : new Vitals(
                        status,
                        Totals.NONE,
                        2,
                        START,
                        1,
                        Map.of(),
                        List.of("No."),
                        Map.of("scrub", "Cut."),
                        0,
                        0,
                        0,
                        0,
                        "The clock is wrong.");
        List<Details> stale = well
                ? List.of()
                : List.of(new Details(
                        "nightly",
                        "",
                        "",
                        "",
                        false,
                        START,
                        0,
                        0,
                        0,
                        0,
                        null,
                        0,
                        0,
                        null,
                        Duration.ofSeconds(1),
                        "",
                        0,
                        null,
                        0,
                        false,
                        false,
                        null,
                        "",
                        ""));
        return new Observation(
                at(minute),
                vitals,
                List.of(jobs),
                Map.of("state", well ? 1000L : 999L),
                stale,
                stale,
                Map.of("azure", new Expiry(START.plus(Duration.ofDays(well ? 90 : 14)))),
                well ? FileCheckResult.OK : new FileCheckResult("None.", "It would.", Map.of(), List.of()),
                well ? List.of() : List.of(new DeletionAlarms.Alarm("photos", START, "ann", 90, 900, 100, 1000, true)),
                List.of());
    }

    private static Instant at(int minute) {
        return START.plus(Duration.ofMinutes(minute));
    }

    private List<String> changes(Observation observation) {
        told.clear();
        alerts.evaluate(observation);
        return told;
    }

    @Test
    void aClockThatGoesBackDoesNotPutAnAlertOff() {
        changes(observation(500_000, false));
        assertThat(changes(observation(0, false))).doesNotContain("+cloud_down");
        assertThat(changes(observation(5, false))).contains("+cloud_down");
    }

    @Test
    void eachKindFiresOnceInItsOwnTimeAndResolvesOnce() {
        assertThat(changes(observation(0, false)))
                .containsExactly(
                        "+data_lost",
                        "+mass_deletion",
                        "+clock_in_doubt",
                        "+job_failed",
                        "+disk_low",
                        "+bucket_stale",
                        "+credentials_expiring",
                        "+export_needed",
                        "+start_would_fail");
        assertThat(changes(observation(4, false))).isEmpty();
        assertThat(changes(observation(5, false)))
                .containsExactly("+writes_refused", "+cloud_down", "+key_source_down");
        assertThat(changes(observation(59, false))).isEmpty();
        assertThat(changes(observation(60, false))).containsExactly("+repair_debt");
        alerts.evaluate(observation(61, false, BAD_LOCKS));
        assertThat(alerts.evaluate(observation(66, false, BAD_LOCKS)))
                .map(Alert::name)
                .isEqualTo(Alerts.NAMES);
        assertThat(changes(observation(67, true)))
                .isEqualTo(Alerts.NAMES.stream().map(name -> "-" + name).toList());
        assertThat(changes(observation(68, true))).isEmpty();
    }

    @Test
    void aBucketWhoseNameIsTakenIsRewoundIntoAnother() {
        assertThat(alerts.evaluate(observation(0, false)).get(1).message())
                .contains("90 of its 100 objects", "by ann")
                .containsPattern("`strew rewind photos --at \\S+\\.000Z --into photos-rewound`");
    }

    @Test
    void aGatewayThatCannotJoinFiresAndForgetsNothing() {
        alerts.evaluate(observation(0, false));
        alerts.evaluateWithoutStore(at(4), "It cannot join.");
        assertThat(told)
                .containsExactly(
                        "+data_lost",
                        "+mass_deletion",
                        "+clock_in_doubt",
                        "+job_failed",
                        "+disk_low",
                        "+bucket_stale",
                        "+credentials_expiring",
                        "+export_needed",
                        "+start_would_fail");

        told.clear();
        alerts.evaluateWithoutStore(at(5), "It cannot join.");
        alerts.evaluateWithoutStore(at(6), "It cannot join.");
        assertThat(told).containsExactly("+writes_refused");
        assertThat(changes(observation(7, true)))
                .containsExactly(
                        "-data_lost",
                        "-mass_deletion",
                        "-clock_in_doubt",
                        "-job_failed",
                        "-disk_low",
                        "-bucket_stale",
                        "-credentials_expiring",
                        "-export_needed",
                        "-start_would_fail",
                        "-writes_refused");
    }

    @Test
    void theTokenForKitsHasAnAlertOfItsOwnThatOutlastsIt() {
        Observation well = observation(0, true);
        var files = new FileCheckResult(null, null, Map.of("azure", new Expiry(at(-1))), List.of());
        assertThat(alerts.evaluate(new Observation(
                        START,
                        well.vitals(),
                        List.of(),
                        Map.of(),
                        List.of(),
                        List.of(),
                        well.expiries(),
                        files,
                        List.of(),
                        List.of())))
                .singleElement()
                .extracting(Alert::message)
                .asString()
                .startsWith("The kit_sas_token of cloud azure expired at 2029-12-31T23:59:00Z.");
    }

    @Test
    void shortOutagesDoNotAddUp() {
        for (int minute = 0; minute < 20; minute++) {
            alerts.evaluate(observation(minute, minute % 5 == 4));
        }
        assertThat(told).contains("+disk_low").doesNotContain("+cloud_down", "-cloud_down");
    }

    @Test
    void aFailedJobIsSettledByTheSameWorkOrByADay() {
        var failed = new JobSummary("rekey a", at(1), "Cut.", false);
        var cancelled = new JobSummary("rekey a", at(2), null, false);
        var other = new JobSummary("rekey b", at(2), null, true);
        var again = new JobSummary("rekey a", at(3), null, true);

        assertThat(alerts.evaluate(observation(4, true, other, cancelled, failed)))
                .map(Alert::subject)
                .containsExactly("rekey a");
        assertThat(alerts.evaluate(observation(4, true, again, failed))).isEmpty();
        assertThat(alerts.evaluate(observation(24 * 60 + 1, true, failed))).isEmpty();
    }

    @Test
    void aFailureOutlastsTheListOfJobs() {
        assertThat(changes(observation(1, true, new JobSummary("gc", at(1), "Cut.", false))))
                .containsExactly("+job_failed");
        assertThat(changes(observation(2, true))).isEmpty();

        alerts.note(List.of(new JobSummary("gc", at(3), null, true)));
        assertThat(changes(observation(4, true))).containsExactly("-job_failed");
    }

    @Test
    void onlyTheLatestFailuresAreKept() {
        for (int minute = 0; minute <= FailedJobs.MOST; minute++) {
            alerts.note(List.of(new JobSummary("rekey " + minute, at(minute), "Cut.", false)));
        }
        assertThat(alerts.evaluate(observation(FailedJobs.MOST, true)))
                .map(Alert::subject)
                .hasSize(FailedJobs.MOST)
                .doesNotContain("rekey 0");
    }

    @Test
    void locksThatAreLateOrHaveLapsedAreAlertsUnlessRenewalCatchesUp() {
        assertThat(changes(observation(0, true, BAD_LOCKS))).containsExactly("+cloud_tampered");
        assertThat(changes(observation(5, true, BAD_LOCKS)))
                .containsExactly("+store_unprotected", "+lock_renewal_late", "+lock_lapsed");
        try (var metrics = new Metrics(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT))) {
            assertThat(metrics.scrape(observation(5, true, BAD_LOCKS), null, List.of(), 0)
                            .lines())
                    .contains(
                            "strew_protected 0.0",
                            "strew_cloud_locked_until_seconds{cloud=\"a\"} 1.893456E9",
                            "strew_cloud_locked_garbage_bytes{cloud=\"a\"} 7.0");
        }
        assertThat(changes(observation(6, true))).hasSize(4);
    }

    @Test
    void inAScrapeANameStaysTextAndWhatIsGoneGoes() {
        try (var metrics = new Metrics(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT))) {
            Observation bad = observation(10, false);
            var history = new History.Summary(bad.time().minusSeconds(90), 3, 2000, 500L);
            assertThat(metrics.scrape(bad, history, alerts.evaluate(bad), 0).lines())
                    .contains(
                            "strew_cloud_up{cloud=\"<b>\\\"x\\\"\\\\\\nup 1\"} 0.0",
                            "strew_repair_debt_age_seconds 600.0",
                            "strew_history_reach_seconds 90.0",
                            "strew_history_stored_bytes 500.0",
                            "strew_alerts_firing{alert=\"data_lost\"} 1.0",
                            "strew_bucket_write_age_seconds{bucket=\"nightly\"} 600.0")
                    .noneMatch(line -> line.startsWith("up"));
            assertThat(metrics.scrape(observation(11, true), null, List.of(), 0))
                    .contains("strew_repair_debt_age_seconds 0.0")
                    .doesNotContain("nightly", "strew_history");
        }
    }
}
