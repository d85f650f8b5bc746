package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.NOT_FOUND;
import static strew.store.TestStore.BUCKET;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.eventually;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.cloud.CloudException;
import strew.store.admin.Admin;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.admin.Outcome.State;
import strew.store.config.DedupScope;

/// What is reported and audited of a change is what becomes of it.
class PendingChangeTest extends StoreTest {
    private final AtomicReference<String> secret = new AtomicReference<>();
    /// The clouds that take no segment, though they seem to be up.
    private volatile Predicate<String> failing = _ -> false;

    @BeforeEach
    void hookClouds() {
        test.eachCloud = HookedCloud.with((cloud, call) -> HookedCloud.failIf(
                call.startsWith("put journal/") && failing.test(cloud), CloudException.Kind.REFUSED));
        test.pools = List.of(test.pools.getFirst(), TestStore.pool("other", 2, test.cloudNames, DedupScope.TWO_STAGE));
        test.start().addUser("ann");
    }

    private Admin admin() {
        return test.store.admin();
    }

    private AuditLog.Change make(Goal goal, Runnable work) {
        return make(admin().audit().begin("root", "test", "", goal), work);
    }

    private static AuditLog.Change make(AuditLog.Change change, Runnable work) {
        Outcome seen = new Outcome(State.DONE, "as asked");
        try {
            change.run(() -> {
                work.run();
                return true;
            });
        } catch (StoreException e) {
            seen = new Outcome(State.FAILED, e.getMessage());
        }
        change.end(seen);
        return change;
    }

    private AuditLog.Change addToken() {
        return make(Goal.TRANSACTION, () -> secret.set(admin().tokens().create("monitor", true)));
    }

    private String audited(AuditLog.Change change) {
        return String.valueOf(admin().audit().get(change.reference()).outcome());
    }

    @Test
    void aChangeThatMissesTheCloudsIsPendingWithItsSecretAndThenDone() {
        failing = _ -> true;
        AuditLog.Change change = addToken();
        assertThat(change.outcome().state()).isEqualTo(State.PENDING);
        assertThat(audited(change)).startsWith("pending: ").contains("injected");
        assertThat(admin().tokens().find(secret.get())).isNull();

        failing = _ -> false;
        eventually(() -> change.outcome().done());
        assertThat(audited(change)).isEqualTo("done: as asked");
        assertThat(admin().tokens().find(secret.get())).isNotNull();
    }

    @Test
    void aChangeThatWasNeverAppliedFailsForGood() {
        failing = _ -> true;
        AuditLog.Change taken = make(Goal.TRANSACTION, () -> test.addUser("ann"));
        List.of("a", "b").forEach(test::toggle);
        // A probe that began before the clouds went may still report them up.
        eventually(() -> test.store.status().clouds().stream()
                        .filter(cloud -> !cloud.up())
                        .count()
                == 2);
        AuditLog.Change early = addToken();
        assertThat(List.of(audited(taken), audited(early))).allMatch(outcome -> outcome.startsWith("failed: "));

        failing = _ -> false;
        List.of("a", "b").forEach(test::toggle);
        test.start().addUser("later");
        assertThat(admin().tokens().list("", 10)).isEmpty();
        assertThat(audited(early)).startsWith("failed: ");
    }

    @Test
    void aRestartFinishesWhatWasPendingAndFailsWhatWasNotMade() {
        failing = _ -> true;
        AuditLog.Change pending = addToken();
        AuditLog.Change unmade = admin().audit().begin("root", "test", "", Goal.TRANSACTION);
        AuditLog.Change scrub = admin().audit().begin("root", "test", "", Goal.of(Goal.Kind.MAINTENANCE, ""));
        test.close();
        failing = _ -> false;
        test.start();
        eventually(() -> audited(pending).equals("done: as asked")
                && audited(unmade).startsWith("failed: ")
                && audited(scrub).startsWith("interrupted: "));
        assertThat(admin().tokens().find(secret.get())).isNotNull();
    }

    @Test
    void aRecoveryThatFindsTheChangeOnOneCloudAuditsItAsDone() {
        AuditLog.Change change = admin().audit().begin("root", "test", "", Goal.TRANSACTION);
        // Ships the audit entry. A background flush could otherwise put it alone in the one segment that a gets.
        test.addUser("bob");
        failing = cloud -> !cloud.equals("a");
        make(change, () -> secret.set(admin().tokens().create("monitor", true)));
        assertThat(change.outcome().state()).isEqualTo(State.PENDING);
        recover();
        eventually(() -> audited(change).equals("done"));
        assertThat(admin().tokens().find(secret.get())).isNotNull();
    }

    @Test
    void aChangeThatIsLostWithItsGatewayIsNotTakenForTheNextOne() {
        failing = _ -> true;
        AuditLog.Change lost = addToken();
        recover();
        assertThat(admin().tokens().find(secret.get())).isNull();
        AuditLog.Change next = addToken();
        assertThat(audited(next)).startsWith("done");
        assertThat(next.reference().split("-", 2)[0]).isEqualTo(lost.reference().split("-", 2)[0]);
        assertFails(NOT_FOUND, "never takes effect", () -> audited(lost));
    }

    private void recover() {
        Path key = test.loseGateway();
        failing = _ -> false;
        test.recover(key, false);
        test.start();
    }

    @Test
    void aStoresFirstKitIsPendingWithItsKeys() {
        failing = _ -> true;
        AtomicReference<byte[]> keys = new AtomicReference<>();
        AuditLog.Change change = make(
                Goal.TRANSACTION, () -> keys.set(admin().kits().issue("ann").keys()));
        assertThat(change.outcome().state()).isEqualTo(State.PENDING);
        assertThat(keys.get()).isNotEmpty();
        failing = _ -> false;
        eventually(() -> change.outcome().done());
        assertThat(admin().users().get("ann").kits()).hasSize(1);
    }

    @Test
    void aFailedReplacementOfTheKeyDoesNotCountLater() {
        failing = _ -> test.files("d", "keys").size() > 1; // Its last transaction follows the new keyrings.
        AuditLog.Change change = make(Goal.of(Goal.Kind.REPLACE_KEY, ""), test.store.maintenance()::replaceRecoveryKey);
        assertThat(audited(change)).startsWith("failed: ");
        failing = _ -> false;
        test.addUser("later");
        assertThat(test.store.status().warnings()).noneMatch(warning -> warning.contains("has been replaced"));
    }

    @Test
    void aMoveIsPendingUntilTheServerHasFinishedIt() {
        test.put("key", TestStore.random(1, 50_000));
        failing = _ -> true;
        AuditLog.Change move = make(
                new Goal(Goal.Kind.MOVE, BUCKET, "other"),
                () -> test.store.maintenance().moveBucket(BUCKET, "other", Progress.NONE));
        assertThat(audited(move)).startsWith("pending: ");
        test.close();
        failing = _ -> false;
        test.start();
        eventually(() -> audited(move).equals("done"));
        assertThat(admin().buckets().get(BUCKET))
                .matches(bucket -> bucket.pool().equals("other") && !bucket.moving());
    }

    @Test
    void aPendingMoveFailsWhenAnotherTakesItsPlace() {
        test.put("key", TestStore.random(1, 50_000));
        AuditLog.Change move = make(
                new Goal(Goal.Kind.MOVE, BUCKET, "other"),
                () -> test.store.maintenance().moveBucket(BUCKET, "other", (_, _, _) -> {
                    throw new StoreException(StoreException.Reason.BUSY, "Stopped.");
                }));
        assertThat(audited(move)).isEqualTo("pending: Stopped.");
        test.store.maintenance().moveBucket(BUCKET, "default", Progress.NONE);
        eventually(() -> audited(move).equals("failed: A later change has taken its place."));
    }
}
