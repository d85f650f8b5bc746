package strew.store.simulation;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.store.catalog.MemoryCatalog;

/// Each kind of [ClockJumps], so that none depends on which seeds are run.
class WrongClockTest extends SimulatedTest {
    @ParameterizedTest
    @CsvSource({
        "365,true,true,false",
        "365,true,false,true",
        "365,false,true,true",
        "365,false,false,true",
        "365,false,true,false",
        "-365,true,true,true",
        "-365,false,true,true",
        "-365,false,false,false"
    })
    void nothingEndsEarlyAndNothingStalls(int days, boolean providers, boolean acrossRestart, boolean threeGateways) {
        simulate(
                1,
                its -> threeGateways
                        ? new SharedDatabase(its, () -> new MemoryCatalog(new MemoryCatalog.Disk(), () -> {}))
                        : new OwnDisk(its),
                () -> new ClockJumps(world, narrator, site, (_, _) -> {})
                        .play(Duration.ofDays(days), providers, acrossRestart));
    }
}
