package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.store.StoreException.Reason.REFUSED;
import static strew.store.TestStore.assertFails;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudException;
import strew.store.config.CloudConfig;

/// `lock` on a cloud that cannot lock, for which a directory stands here.
class LockCheckTest {
    private static final String REFUSAL = "Cloud a has lock, but this cloud keeps no versions";

    private TestStore test;

    @BeforeEach
    void prepare(@TempDir Path root) {
        test = new TestStore(root, 2, 3);
    }

    @AfterEach
    void close() {
        test.close();
    }

    private static CloudConfig lockA(CloudConfig cloud) {
        return cloud.name().equals("a") ? cloud.withLock(Duration.ofDays(2)) : cloud;
    }

    @Test
    void aNewStoreIsNotMade() {
        test.eachCloud = LockCheckTest::lockA;
        assertFails(REFUSED, REFUSAL, test::start);
        assertThat(test.root.resolve(test.keyFile)).doesNotExist();
        assertThat(test.cloud("b")).isEmptyDirectory();
    }

    @Test
    void aRunningStoreTakesItInNoWay() {
        var store = test.start().store;
        test.eachCloud = LockCheckTest::lockA;
        CloudConfig place = lockA(TestStore.cloudAt("a", test.cloud("a")));
        assertFails(REFUSED, REFUSAL, () -> store.maintenance().reconnectCloud(place));
        assertFails(REFUSED, REFUSAL, () -> store.maintenance().replaceCloud(place, Progress.NONE));
        assertFails(REFUSED, REFUSAL, () -> store.setup().checkStart(test.config()));
        assertFails(REFUSED, REFUSAL, test::start);
    }

    @Test
    void aCloudThatDoesNotSayStopsNoStart() {
        test.start().withBucket().put("key", new byte[] {1});
        for (String failing : new String[] {"whyNoLocks", ""}) {
            test.eachCloud = cloud -> HookedCloud.with((name, call) -> HookedCloud.failIf(
                            name.equals("a") && call.startsWith(failing), CloudException.Kind.TRANSIENT))
                    .apply(lockA(cloud));
            assertThat(test.start().get("key")).containsExactly(1);
        }
    }
}
