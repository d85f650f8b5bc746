package strew.store.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class BurstsTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final Bursts bursts = new Bursts(Duration.ofMinutes(1));

    @Test
    void aMassDeletionStandsOutFromDeletesThatNeverPause() {
        for (int minute = 0; minute < 3000; minute++) {
            bursts.add(at(minute, 30), minute == 2000 || minute == 2001 ? 500 : 3);
        }
        bursts.add(at(2001, 0), 10);

        assertThat(bursts.all()).containsExactly(new Bursts.Burst(at(2000, 30), at(2001, 30), 1010));
    }

    @Test
    void twoCloudsCountAnEventOnceAtTheEarlierDate() {
        Bursts other = new Bursts(Duration.ofMinutes(1));
        bursts.add(at(0, 20), 4);
        other.add(at(0, 19), 4);
        other.add(at(9, 0), 1);

        bursts.overlay(other);

        assertThat(bursts.all())
                .containsExactly(new Bursts.Burst(at(0, 19), at(0, 20), 4), new Bursts.Burst(at(9, 0), at(9, 0), 1));
    }

    private static Instant at(int minute, int second) {
        return START.plusSeconds(60L * minute + second);
    }
}
