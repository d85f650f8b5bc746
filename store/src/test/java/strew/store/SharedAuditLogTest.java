package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.eventually;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudException;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.config.DatabaseConfig;
import strew.testbed.Postgres;

/// The audit log of gateways that share a real database.
@Tag("servers")
class SharedAuditLogTest {
    @TempDir
    private Path root;

    private volatile boolean failing;

    private TestStore gateway(String name, DatabaseConfig database) {
        var gateway = new TestStore(root, 3, 4);
        gateway.state = name;
        gateway.database = database;
        gateway.eachCloud = HookedCloud.with((_, call) ->
                HookedCloud.failIf(failing && call.startsWith("put journal/"), CloudException.Kind.REFUSED));
        return gateway.start();
    }

    private static AuditLog.Change begin(TestStore gateway) {
        return gateway.store.admin().audit().begin("root", "test", "", Goal.TRANSACTION);
    }

    private static Outcome addToken(TestStore gateway, AuditLog.Change change, String name) {
        change.run(() -> gateway.store.admin().tokens().create(name, true));
        return change.end(Outcome.DONE);
    }

    private static String audited(TestStore gateway, AuditLog.Change change) {
        return String.valueOf(
                gateway.store.admin().audit().get(change.reference()).outcome());
    }

    @Test
    void aGatewayEndsTheChangesOfOneThatHasGoneAndNotOfOneThatRuns(@TempDir Path directory) throws Exception {
        try (Postgres server = Postgres.start(directory)) {
            var database = new DatabaseConfig(server.newDatabase(), null, DatabaseConfig.FEWEST_CONNECTIONS);
            try (TestStore stays = gateway("stays", database).withBucket()) {
                AuditLog.Change running = begin(stays);
                AuditLog.Change unmade;
                AuditLog.Change pending;
                try (TestStore goes = gateway("goes", database)) {
                    unmade = begin(goes);
                    pending = begin(goes);
                    goes.addUser("ann"); // So that it knows the journal's epoch.
                    failing = true;
                    assertThat(addToken(goes, pending, "late").pending()).isTrue();
                }
                try (TestStore comes = gateway("comes", database)) {
                    eventually(() -> audited(comes, unmade).startsWith("failed: "));
                    assertThat(audited(comes, pending)).startsWith("pending: ");
                    failing = false;
                    eventually(() -> audited(comes, pending).equals("done"));
                    assertThat(addToken(stays, running, "slow")).isEqualTo(Outcome.DONE);
                }
            }
        }
    }
}
