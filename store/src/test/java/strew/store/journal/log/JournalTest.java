package strew.store.journal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import strew.cloud.CloudException;
import strew.store.StoreException;
import strew.store.clouds.CloudSet;
import strew.store.clouds.StoreMarker;
import strew.store.config.CloudConfig;
import strew.store.keys.Keyring;
import strew.store.keys.Sealer;

/// A base for tests of a journal on the clouds a, b and c, of which it needs two.
public abstract class JournalTest {
    protected static final Duration LEASE = Duration.ofSeconds(2);

    protected final SkippingHost host = new SkippingHost();
    protected final MemoryCloud a = new MemoryCloud();
    protected final MemoryCloud b = new MemoryCloud();
    protected final MemoryCloud c = new MemoryCloud();
    protected final List<MemoryCloud> all = List.of(a, b, c);
    protected JournalClouds journal;
    private CloudSet clouds;

    @BeforeEach
    void openClouds() throws CloudException {
        Sealer sealer = Keyring.create(host).sealer();
        List<String> names = List.of("a", "b", "c");
        List<CloudConfig> configs = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            new StoreMarker(names.get(i), 0).write(all.get(i), sealer);
            configs.add(new CloudConfig(names.get(i), all.get(i), false, 0, Duration.ZERO, true));
        }
        clouds = new CloudSet(host, sealer, configs, _ -> 0);
        clouds.probeAllPatiently();
        var quorum = new JournalQuorum(List.of(new JournalQuorum.Group(names, 2)));
        journal = new JournalClouds(host, clouds, sealer, quorum, Duration.ofMinutes(1));
    }

    @AfterEach
    void closeClouds() {
        clouds.close();
    }

    /// Takes these clouds down, and brings the others up.
    protected void onlyDown(MemoryCloud... down) {
        all.forEach(cloud -> cloud.down = List.of(down).contains(cloud));
        // Twice, since the first may join a probe that began before the change.
        clouds.probeAllPatiently();
        clouds.probeAllPatiently();
    }

    protected void loseEverywhere(String blob) {
        all.forEach(cloud -> cloud.blobs.remove(blob));
    }

    protected static StoreException assertFails(StoreException.Reason reason, ThrowingCallable call) {
        return assertThatExceptionOfType(StoreException.class)
                .isThrownBy(call)
                .satisfies(failure -> assertThat(failure.reason()).isEqualTo(reason))
                .actual();
    }
}
