package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.store.catalog.MemoryCatalog;

/// Busy clouds, on the simulation's clock.
@Tag("slow")
class ThrottlingTest extends SimulatedTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void everythingSucceedsWhileThreeTriesInTenAreTurnedAway(long seed) {
        run(seed, OwnDisk::new, story -> story.play(90));
        assertThat(injected.get(Provider.Fault.THROTTLING)).isGreaterThan(300);
    }

    @Test
    void alsoWithThreeGateways() {
        run(
                1,
                its -> new SharedDatabase(its, () -> new MemoryCatalog(new MemoryCatalog.Disk(), () -> {})),
                story -> story.play(15));
    }

    @Test
    void aWriteOutlastsSecondsInWhichEveryCloudTurnsAwayEverything() {
        runWithAnObject(story -> {
            site.providers.forEach(provider -> provider.throttleRate = 1);
            world.after(Duration.ofSeconds(4), site::calm);
            story.put("second");
            story.readAll();
            assertThat(site.spooled()).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource({"dead, 2, Injected", "frozen, 13, has not answered", "busy, 8, turned away every request"})
    void aCloudThatServesNothingIsFoundAndLeftBehind(String state, int seconds, String reason) {
        runWithAnObject(story -> {
            Provider absent = site.providers.getFirst();
            absent.down = state.equals("dead");
            absent.frozen = state.equals("frozen");
            absent.throttleRate = 1;
            long began = narrator.nanoTime();
            story.put("second");
            assertThat(narrator.since(began)).isLessThan(Duration.ofSeconds(seconds));
            assertThat(world.log()).anyMatch(line -> line.contains("Cloud a is down") && line.contains(reason));
            story.readAll();

            site.calm();
            narrator.sleep(Duration.ofSeconds(20));
            assertThat(world.log()).anyMatch(line -> line.contains("Cloud a is up"));
        });
    }

    @Test
    void nothingIsReadOrAcknowledgedWhileTheLeasesAreTurnedAway() {
        runWithAnObject(story -> {
            site.providers.forEach(provider -> provider.throttlesEveryUrgentCall = true);
            assertThatThrownBy(() -> story.put("second")).hasMessageContaining("The journal needs");
            assertThatThrownBy(story::readAll).hasMessageContaining("show that the catalog is current");
        });
    }

    @Test
    void aLeaseSurvivesOneDroppedConnectionToEachCloud() {
        runWithAnObject(story -> {
            site.providers.forEach(provider -> provider.dropsFirstUrgentCall = true);
            story.put("second");
            story.readAll();
        });
    }

    /// The journal ends in a segment that only one cloud took, and the flush that would settle it needs more.
    @Test
    void aReadAfterARestartOutlastsACloudThatHoldsTheFirstFlush() {
        runWithAnObject(story -> {
            story.put("second");
            site.providers.stream().skip(1).forEach(provider -> provider.down = true);
            Site.Gateway gateway = site.gateways.getFirst();
            assertThatThrownBy(() -> site.on(
                            gateway.machine(), () -> gateway.store().buckets().create("late", "", "")))
                    .hasMessageContaining("The journal needs");
            site.killAll();
            site.calm();
            site.providers.stream().skip(1).forEach(provider -> provider.hangsOnPuts = true);
            site.restart();

            story.readAll();
        });
    }

    /// Begins once the leases have ended.
    private void runWithAnObject(Consumer<Throttling> rest) {
        run(1, OwnDisk::new, story -> {
            story.createBucket();
            story.put("first");
            narrator.sleep(Duration.ofSeconds(3));
            rest.accept(story);
        });
    }

    private void run(long seed, Function<World, Disks> disks, Consumer<Throttling> story) {
        simulate(seed, disks, () -> story.accept(new Throttling(world, narrator, site)));
    }
}
