package strew.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.usage.Totals;
import strew.store.usage.Traffic;
import strew.store.usage.Vitals;

class MetersTest {
    private static final int SIZE = 300_000;

    @TempDir
    Path root;

    @Test
    void workIsCountedAndOutlivesARestart() {
        try (TestStore test = new TestStore(root, 3, 4).start().withBucket()) {
            byte[] bytes = TestStore.random(1, SIZE);
            test.put("one", bytes);
            test.put("two", bytes);
            test.get("one");

            long reserved = test.files("a", "reserve").stream()
                    .mapToLong(file -> file.toFile().length())
                    .sum();
            Totals before = test.store.meters().vitals().totals();
            assertThat(before.writtenBytes()).isEqualTo(2 * SIZE);
            assertThat(before.newBytes()).isEqualTo(SIZE);
            assertThat(before.readBytes()).isEqualTo(SIZE);
            assertThat(before.of("a").bytesUp() - reserved).isBetween(SIZE / 3L, SIZE / 2L);
            assertThat(before.clouds().values().stream()
                            .mapToLong(Traffic::bytesDown)
                            .sum())
                    .isGreaterThan(SIZE);
            assertThat(before.of("a").failures()).isZero();

            Totals after = test.start().store.meters().lastDays(2);
            assertThat(after.writtenBytes()).isEqualTo(2 * SIZE);
            assertThat(after.of("a").puts())
                    .isGreaterThanOrEqualTo(before.of("a").puts());
            assertThat(test.store.meters().history().getLast().logicalBytes()).isEqualTo(2 * SIZE);
        }
    }

    @Test
    void anOutageLeavesADebtUntilItIsRepaired() {
        try (TestStore test = new TestStore(root, 3, 4).start().withBucket()) {
            test.toggle("d");
            test.put("one", TestStore.random(1, SIZE));

            Vitals owing = test.store.meters().vitals();
            assertThat(owing.debtPacks()).isEqualTo(owing.status().packs()).isPositive();
            assertThat(owing.debtSince()).isNotNull();
            assertThat(owing.spareClouds()).containsEntry("default", 0);
            assertThat(owing.refusals()).isEmpty();

            test.toggle("c");
            test.store.status();
            assertThat(test.store.meters().vitals().refusals())
                    .contains("Pool default needs 3 of its 4 clouds to take writes.");

            test.toggle("c");
            test.toggle("d");
            TestStore.eventually(() -> test.store.meters().vitals().debtSince() == null);
            assertThat(test.store.meters().vitals().spareClouds()).containsEntry("default", 1);
        }
    }
}
