package strew.store.clouds;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import strew.store.StoreTest;
import strew.store.TestStore;
import strew.store.config.CloudConfig;
import strew.store.keys.Keyring;
import strew.store.keys.RecoveryKey;
import strew.store.runtime.SystemHost;

class CloudSetTest extends StoreTest {
    /// Requests outlive the store when a gateway is expelled, and then find every cloud closed.
    @Test
    void aFailureAfterClosingIsNoOutage() throws Exception {
        var host = new SystemHost();
        RecoveryKey key = RecoveryKey.read(root.resolve(test.keyFile));
        Keyring keyring =
                Keyring.unwrap(host, key, Files.readAllBytes(test.cloud("a").resolve(key.keyringName())));
        CloudConfig a = TestStore.cloudAt("a", test.cloud("a"));
        CloudConfig b = TestStore.cloudAt("b", test.cloud("b"));
        var clouds = new CloudSet(host, keyring.sealer(), List.of(a, b), _ -> TrackedCloud.ANY_GENERATION);
        clouds.probeAllPatiently();
        assertThat(clouds.up()).hasSize(2);

        a.cloud().close();
        clouds.probeAllPatiently();
        assertThat(clouds.up()).map(TrackedCloud::name).containsExactly("b");

        clouds.close();
        b.cloud().close();
        clouds.probeAllPatiently();
        assertThat(clouds.up()).map(TrackedCloud::name).containsExactly("b");
    }
}
