package strew.store.engine;

import java.time.Duration;
import java.util.List;
import strew.store.StoreException;
import strew.store.clouds.LineageFence;
import strew.store.config.StoreConfig;
import strew.store.engine.CloudProbes.Answer;
import strew.store.rescue.Rescue;
import strew.store.runtime.Host;

/// What a recovery that trusts the newest state says about rescues.
final class RescueAdvice {
    static final String TRUSTED = "This recovery trusts the newest state on the clouds. If the gateway was stolen, do"
            + " not serve it: run it again with --at and a time before the theft.";

    private static final String RESCUE = " If the gateway was stolen, the locks have kept the past: `strew recover"
            + " --moments` lists the likely times, and `strew recover --at TIME` rescues the store.";
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private RescueAdvice() {}

    static StoreException explain(Host host, StoreConfig config, StoreException failure) {
        String rescue = Rescue.lockedClouds(config).isEmpty() ? "" : RESCUE;
        String finding = isFenced(host, config)
                ? LineageFence.FINDING + " Recover from an export that was made after the rescue."
                        + (rescue.isEmpty() ? "" : " If there is none, or nobody has rescued it, give --at.")
                : failure.getMessage();
        return finding.equals(failure.getMessage() + rescue)
                ? failure
                : new StoreException(failure.reason(), failure.detail(), finding + rescue, failure);
    }

    /// Most clouds must say so, since any one of them could make it up.
    private static boolean isFenced(Host host, StoreConfig config) {
        try (CloudProbes probes = new CloudProbes(host)) {
            List<Answer<Boolean>> answers = config.clouds().stream()
                    .map(cloud -> probes.ask(cloud, LineageFence::stands))
                    .toList();
            for (long began = host.nanoTime(); !probes.finished() && !host.passed(began, PATIENCE); ) {
                probes.awaitMore(PATIENCE.minus(host.since(began)));
            }
            long fenced = answers.stream()
                    .filter(answer -> Boolean.TRUE.equals(answer.value()))
                    .count();
            return 2 * fenced > answers.size();
        }
    }
}
