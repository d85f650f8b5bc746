package strew.store.setup;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import strew.store.StoreException;
import strew.store.config.CloudConfig;
import strew.store.config.SafetyTimings;
import strew.store.runtime.Host;
import strew.store.runtime.Task;

/// Refuses `lock` on a bucket that cannot lock.
public final class LockCheck {
    private LockCheck() {}

    /// A cloud that does not say, because it is down or keeps its settings from strew, passes. Its locked puts will
    /// fail if it cannot lock.
    public static void require(Host host, List<CloudConfig> clouds) {
        Map<String, Task<Optional<String>>> answers = new LinkedHashMap<>();
        for (CloudConfig cloud : clouds) {
            if (cloud.lock() != null) {
                answers.put(
                        cloud.name(),
                        new Task<>(
                                host,
                                "cloud-" + cloud.name(),
                                () -> cloud.cloud().urgent().versions().whyNoLocks()));
            }
        }
        try {
            answers.forEach((name, answer) -> {
                if (host.await(answer.result(), SafetyTimings.CLOUD_PROBE_LIMIT) && answer.succeeded()) {
                    answer.result().resultNow().ifPresent(why -> {
                        throw StoreException.refused("Cloud %s has lock, but %s. Or take lock off it.", name, why);
                    });
                }
            });
        } finally {
            answers.values().forEach(answer -> answer.cancel(new IOException("no longer wanted")));
        }
    }
}
