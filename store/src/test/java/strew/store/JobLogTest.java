package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.eventually;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.admin.JobLog;
import strew.store.admin.Outcome;
import strew.store.config.DatabaseConfig;
import strew.store.config.Schedule;
import strew.testbed.Postgres;

class JobLogTest {
    @TempDir
    private Path root;

    @Test
    @Tag("servers")
    void anyGatewayFollowsAndCancelsAJobAndTellsThatItsGatewayHasGone(@TempDir Path directory) throws Exception {
        try (Postgres server = Postgres.start(directory)) {
            var database = new DatabaseConfig(server.newDatabase(), null, DatabaseConfig.FEWEST_CONNECTIONS);
            try (TestStore stays = gateway("stays", database)) {
                JobLog seen = logOf(stays);
                String id;
                try (TestStore goes = gateway("goes", database)) {
                    var cancelled = new AtomicBoolean();
                    JobLog.Run job = logOf(goes).begin("ann", "{}", "1-a", () -> cancelled.set(true));
                    id = job.id();
                    job.add(JobLog.LOST, "first");
                    job.step("counting", 1, 2);
                    eventually(() -> seen.get(id).step().equals(new JobLog.Step("counting", 1, 2)));
                    assertThat(seen.get(id).outcome()).isNull();

                    seen.cancel(id);
                    eventually(cancelled::get);
                }
                assertThat(seen.get(id).outcome()).isEqualTo(JobLog.INTERRUPTED);
                assertThat(seen.items(id, JobLog.LOST, 0, 10)).containsExactly("\"first\"");
            }
        }
    }

    @Test
    void theLastHundredAreKeptWithAnyThatStillRunsAndTheScheduledOnes() {
        try (var test = new TestStore(root, 3, 4)) {
            JobLog log = logOf(test.start());
            JobLog.Run slow = log.begin("ann", "{}", "1-a", () -> {});
            for (int i = 0; i < 120; i++) {
                log.begin("bob", "{}", "1-a", () -> {}).end(Outcome.DONE, i);
            }
            assertThat(log.list())
                    .hasSize(101)
                    .last()
                    .extracting(JobLog.Entry::id)
                    .isEqualTo(slow.id());
        }
        try (var test = new TestStore(root, 3, 4)) {
            test.schedule =
                    new Schedule(Duration.ofMillis(200), Duration.ZERO, Duration.ZERO, Duration.ofDays(7), 0, null);
            JobLog later = logOf(test.start());
            eventually(() -> later.list().stream()
                    .anyMatch(job -> job.by().equals(JobLog.SCHEDULE) && Outcome.DONE.equals(job.outcome())));
            assertThat(later.list())
                    .extracting(JobLog.Entry::report)
                    .contains("119")
                    .doesNotContain("19");
        }
    }

    @Test
    void aPurgeDropsTheJobsThatHaveEndedAndNamesThoseThatRun() {
        try (TestStore test = new TestStore(root, 3, 4).start()) {
            JobLog log = logOf(test);
            log.begin("ann", "{\"bucket\": \"gone\"}", "1-a", () -> {}).end(Outcome.DONE, null);
            JobLog.Run running = log.begin("ann", "{\"bucket\": \"going\"}", "1-a", () -> {});

            var report = test.store.maintenance().collect(Maintenance.CollectOptions.purge(false), Progress.NONE);

            assertThat(log.list()).extracting(JobLog.Entry::id).containsExactly(running.id());
            assertThat(report.problems()).singleElement().asString().contains(running.id());
        }
    }

    private TestStore gateway(String name, DatabaseConfig database) {
        var gateway = new TestStore(root, 3, 4);
        gateway.state = name;
        gateway.database = database;
        return gateway.start();
    }

    private static JobLog logOf(TestStore test) {
        return test.store.admin().jobs();
    }
}
