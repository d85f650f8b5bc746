package strew.store.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrefetcherTest {
    @Test
    void heavyItemsWaitForEarlierOnesAndLightOnesDoNot() {
        List<String> events = new ArrayList<>();
        Iterable<Integer> items = Iterables.transform(List.of(1, 2, 8, 30, 3, 4), item -> {
            events.add("met " + item);
            return item;
        });
        Prefetcher.forEach(
                new SystemHost(), items, 8, item -> item, 10, item -> item, item -> events.add("done " + item));
        assertThat(String.join(", ", events))
                .isEqualTo(
                        "met 1, met 2, met 8, done 1, met 30, done 2, done 8, met 3, done 30, met 4, done 3, done 4");
    }
}
