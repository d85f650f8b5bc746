package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;

/// What must have happened over a run of seeds, or else its checks had nothing to check.
final class Coverage {
    private static final int SEEDS_FOR_ALL = 30;

    /// By the number of seeds that is sure enough to bring them.
    private static final Map<Integer, List<String>> EVENTS = Map.of(
            4,
            List.of("acknowledged writes", "packs collected", "steps that succeeded in calm"),
            SEEDS_FOR_ALL,
            List.of(
                    "changes pending",
                    "watches checked",
                    "clock jumps",
                    "rounds on slow links",
                    "spells of full clouds",
                    "objects moved",
                    "recoveries",
                    "power cuts",
                    "writes after a takeover",
                    "recoveries from an older export",
                    "images restored",
                    "clouds damaged",
                    "keys replaced",
                    "keys retired",
                    "lazy rekeys",
                    "roots rewrapped",
                    "objects restored by a kit",
                    "revoked kits tried",
                    "versions expired",
                    "refusals by a lock",
                    "locked versions read",
                    "users changed",
                    "chunks copied by a push",
                    "chunks skipped by a push"));

    private Coverage() {}

    static void check(long seeds, Map<Provider.Fault, Long> injected, Map<String, Long> events) {
        EVENTS.forEach((least, expected) -> {
            if (seeds >= least) {
                assertThat(Maps.filterValues(events, times -> times > 0).keySet())
                        .containsAll(expected);
            }
        });
        if (seeds >= SEEDS_FOR_ALL) {
            assertThat(injected).containsOnlyKeys(Provider.Fault.values());
            assertThat(events.values()).doesNotContain(0L);
        }
    }
}
