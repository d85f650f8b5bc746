package strew.store.journal.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JournalQuorumTest {
    private static final List<String> CLOUDS = List.of("a", "b", "c", "d", "e", "f");

    @Test
    void aSetOverlapsExactlyWhenItMeetsEveryQuorum() {
        for (int n = 1; n <= CLOUDS.size(); n++) {
            Set<Set<String>> subsets = Sets.powerSet(Set.copyOf(CLOUDS.subList(0, n)));
            for (int needed = 1; needed <= n; needed++) {
                JournalQuorum quorum = quorum(CLOUDS.subList(0, n), needed);
                for (Set<String> readers : subsets) {
                    boolean meetsAll = subsets.stream()
                            .filter(quorum)
                            .noneMatch(writers -> Collections.disjoint(writers, readers));
                    assertThat(quorum.overlappedBy(readers))
                            .as("%s against %s", readers, quorum)
                            .isEqualTo(meetsAll);
                }
            }
        }
    }

    @Test
    void aMovingJournalNeedsBothTheOldAndTheNewQuorum() {
        JournalQuorum moving = quorum(List.of("c", "d", "e"), 2).joinedWith(quorum(List.of("a", "b", "c"), 2));

        assertThat(moving)
                .accepts(Set.of("a", "c", "d"), Set.of("a", "b", "d", "e"))
                .rejects(Set.of("a", "b", "c"), Set.of("c", "d", "e"), Set.of("a", "c", "f"));
    }

    private static JournalQuorum quorum(List<String> clouds, int needed) {
        return new JournalQuorum(List.of(new JournalQuorum.Group(clouds, needed)));
    }
}
