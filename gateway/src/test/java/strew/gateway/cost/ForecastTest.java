package strew.gateway.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import strew.gateway.config.Prices;
import strew.store.History;
import strew.store.Protection;
import strew.store.StoreStatus;
import strew.store.StoreStatus.CloudStatus;
import strew.store.StoreStatus.Condition;
import strew.store.StoreStatus.PoolStatus;
import strew.store.usage.Totals;
import strew.store.usage.Traffic;

class ForecastTest {
    private static final long GIB = 1L << 30;
    private static final long TIB = 1L << 40;

    /// The figures are those of section 5.6. None of these rests on the fitted recipe entry.
    @Test
    void thePapersBaselinesAndServersFollowFromItsInputs() throws IOException {
        var prototype = new Overhead(8 << 10, 32, 40, 69, true);
        BillComparison month = Forecast.PAPER.at(Prices.builtIn(true), prototype);

        assertThat(month.oneCloud().total()).isCloseTo(12_250, withinPercentage(1.5));
        assertThat(month.dispersal().total()).isCloseTo(16_400, withinPercentage(1.5));
        assertThat(month.deduplicated().servers()).isCloseTo(660, withinPercentage(1));
        assertThat(month.savingOverOneCloud()).isBetween(0.70, 0.80);
    }

    @Test
    void withTheFittedRecipeEntryTheSavingIsThePapers() throws IOException {
        BillComparison month = Forecast.PAPER.at(Prices.builtIn(true), Overhead.CDSTORE);

        assertThat(month.deduplicated().total()).isCloseTo(3_540, withinPercentage(1));
        assertThat(month.savingOverOneCloud()).isCloseTo(1 - 3_540.0 / 12_250, within(0.01));
        assertThat(month.savingOverDispersal()).isCloseTo(1 - 3_540.0 / 16_400, within(0.01));
    }

    @Test
    void aRestoreAvoidsTheDearestEgressAndOneCloudIsTheCheapest() throws IOException {
        BillComparison month = new Forecast(TIB, 3, 1, List.of("gcs", "azure", "r2"), 2, 200 * GIB)
                .at(Prices.builtIn(false), Overhead.strew(2));

        assertThat(month.dispersal().clouds())
                .map(line -> Math.round(line.egress() * 100))
                .containsExactly(0L, 870L, 0L);
        assertThat(month.oneCloud().clouds().getFirst().storage()).isCloseTo((3 * 1024 - 10) * 0.015, within(1e-6));
        assertThat(month.savingOverOneCloud()).isNegative();
        assertThat(month.savingOverDispersal()).isBetween(-0.02, 0.0);
    }

    @Test
    void theChoicesHaveEachKAndClassWithTheirMinimumsAndAllowances() {
        var forecast = new Forecast(100 * GIB, 4, 1, List.of("b2", "wasabi", "r2"), 2, 0);
        List<Choice> choices = forecast.choices(Prices.builtIn(false));

        assertThat(choices).map(Choice::k).containsExactly(1, 2, 3, 1, 2, 3);
        assertThat(choices.getLast().prices()).containsExactly("b2", "wasabi", "r2:STANDARD_IA");
        assertThat(choices.getLast().rebuild()).isNull();
        // Each holds 201 GiB. Wasabi bills a TiB, which is more than its 90 days of that.
        double r2 = 191 * 0.015 + 201 * 256 * (365 / 12.0 / 28) * 0.0045 / 1000;
        assertThat(choices.get(1).month()).isCloseTo(191 * 0.00695 + 1024 * 0.0078 + r2, withinPercentage(2));
        assertThat(choices.get(1).restore()).isZero();
        // Without Wasabi, R2's cold class must be read: 201 GiB, in blobs of 4 MiB.
        assertThat(choices.get(4).rebuild()).isCloseTo(201 * (0.01 + 256 * 0.0009 / 1000), withinPercentage(1));
    }

    @Test
    void whatCannotBePricedIsRefused() {
        assertThatThrownBy(() ->
                        new Forecast(TIB, 1, 1, List.of("tape"), 1, 0).at(Prices.builtIn(false), Overhead.strew(1)))
                .hasMessageContaining("no [[price]] named \"tape\"");
        assertThatThrownBy(() ->
                        new Forecast(999 * TIB, 26, 2, List.of("s3"), 1, 0).at(Prices.builtIn(true), Overhead.CDSTORE))
                .hasMessageContaining("No [[server]]");
        assertThatThrownBy(() -> new Forecast(TIB, 1, Double.NaN, List.of("s3"), 1, 0))
                .hasMessageContaining("ratio");
        assertThatThrownBy(() -> new Forecast(TIB, 1, 1, List.of("s3"), 2, 0)).hasMessageContaining("k must be");
    }

    @Test
    void aStoresBillScalesItsMeasuredDaysToAMonth() throws IOException {
        var locks = new Protection.CloudLocks(
                "far",
                Duration.ofDays(30),
                Protection.Renewal.CURRENT,
                null,
                null,
                false,
                6000,
                30 * GIB,
                10 * GIB,
                null);
        var status = new StoreStatus(
                1,
                1000 * GIB,
                200 * GIB,
                1,
                0,
                List.of(
                        new CloudStatus("far", true, Condition.WORKING, 100 * GIB, null),
                        new CloudStatus("usb", true, Condition.WORKING, 100 * GIB, null)),
                List.of(new PoolStatus("default", List.of("far", "usb"), 1, "", 2, 2, "", "", 1, true)),
                List.of(),
                List.of(),
                new Protection(Protection.State.PROTECTED, null, null, List.of(locks)),
                List.of());
        var traffic = new Traffic(9000, 51_000, 1000, 777, 0, GIB, 5 * GIB + 7 * GIB, 1000L, 7 * GIB, null);
        var halfAMonth = new Totals(Duration.ofHours(365).toMillis(), 0, 0, 0, Map.of("far", traffic, "usb", traffic));

        var history = new History.Summary(Instant.EPOCH, 7, 300 * GIB, 50 * GIB);

        BillComparison month = new Measured(status, halfAMonth, Map.of("default", 1000 * GIB), Map.of(), history)
                .at(Prices.builtIn(false), Map.of("far", "gcs", "usb", "directory"));

        assertThat(month.measuredDays()).isCloseTo(15.2, within(0.01));
        assertThat(month.deduplicated().total())
                .isCloseTo(110 * 0.02 + 20 * 0.005 + 100 * 0.0004 + 10 * 0.12, within(1e-6));
        assertThat(month.upkeep())
                .extracting(Bill::total, InstanceOfAssertFactories.DOUBLE)
                .isCloseTo(0.0004 + 7 * 0.12, within(1e-6));
        assertThat(month.oneCloud().total()).isCloseTo(20, within(1e-6));
        assertThat(month.dispersal().clouds()).map(Bill.Line::storedBytes).containsOnly(1000 * GIB);
        assertThat(month.history())
                .extracting(HistoryCost::storage, InstanceOfAssertFactories.DOUBLE)
                .isCloseTo(25 * 0.02, within(1e-6));
        assertThat(month.locks())
                .extracting(LockCost::requests, InstanceOfAssertFactories.DOUBLE)
                .isCloseTo(6 * 0.005, within(1e-6));
        assertThat(month.locks())
                .extracting(LockCost::storage, InstanceOfAssertFactories.DOUBLE)
                .isCloseTo(30 * 0.02, within(1e-6));
    }
}
