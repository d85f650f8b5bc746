package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.TestStore.eventually;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.admin.AuditLog;
import strew.store.admin.Goal;
import strew.store.admin.Outcome;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.RocksCatalog;
import strew.store.catalog.Table;
import strew.store.engine.Catalogs;
import strew.store.engine.StoreOpener;
import strew.store.runtime.SystemHost;

/// A database can lose a commit's request or its answer, and the gateway cannot tell which.
class UnknownCommitTest extends StoreTest {
    private final AtomicReference<String> secret = new AtomicReference<>();
    private volatile boolean applies;
    private volatile boolean staysAway;
    private volatile boolean away;

    @BeforeEach
    void putFaultsIntoTheCatalog() {
        test.close();
        test.store = StoreOpener.open(test.config(), new SystemHost(), new Catalogs() {
            @Override
            public boolean shared() {
                return false;
            }

            @Override
            public boolean exists(Path place) {
                return place.toFile().exists();
            }

            @Override
            public Catalog open(Path place) {
                return faulty(new RocksCatalog(place));
            }

            @Override
            public void move(Path from, Path to) {
                throw new AssertionError();
            }

            @Override
            public void delete(Path place) {}
        });
    }

    /// Fails the batch that adds a token.
    private Catalog faulty(Catalog real) {
        InvocationHandler handler = (_, method, arguments) -> {
            if (method.getName().equals("apply")) {
                Batch batch = (Batch) arguments[0];
                if (batch.writes().keySet().stream().anyMatch(Table.TOKEN::holds)) {
                    away = staysAway;
                    assertThat(!applies || real.apply(batch)).isTrue();
                    throw broken();
                }
                if (away) {
                    throw broken();
                }
            }
            try {
                return method.invoke(real, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (Catalog) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Catalog.class}, handler);
    }

    private static StoreException broken() {
        return new StoreException(StoreException.Reason.UNAVAILABLE, "The database does not answer.");
    }

    private AuditLog.Change addToken() {
        AuditLog.Change change = test.store.admin().audit().begin("root", "token.add", "", Goal.TRANSACTION);
        secret.set(change.run(() -> test.store.admin().tokens().create("monitor", true)));
        change.end(Outcome.DONE);
        return change;
    }

    private void assertEndedAsItApplied(AuditLog.Change change) {
        String expected = applies ? "done" : "failed: The database does not answer.";
        assertThat(change.outcome()).hasToString(expected);
        assertThat(test.store.admin().audit().get(change.reference()).outcome()).isEqualTo(expected);
        test.addUser("later");
        assertThat(test.store.admin().tokens().find(secret.get()) != null).isEqualTo(applies);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOutcomeIsLearntAtOnceIfTheDatabaseAnswersAgain(boolean applied) {
        applies = applied;
        assertEndedAsItApplied(addToken());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void otherwiseTheChangeIsPendingUntilItDoes(boolean applied) {
        applies = applied;
        staysAway = true;
        AuditLog.Change change = addToken();
        assertThat(change.outcome().pending()).isTrue();
        away = false;
        eventually(() -> !change.outcome().pending());
        assertEndedAsItApplied(change);
    }
}
