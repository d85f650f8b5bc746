package strew.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.gateway.config.Moments.Moment;

class MomentsTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Instant NOW = Instant.parse("2030-02-01T12:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2030-01-31T03:00:00Z                | 2030-01-31T03:00:00Z
            2030-01-31t03:00:00z                | 2030-01-31T03:00:00Z
            2030-01-31T03:00:05-05:00           | 2030-01-31T08:00:05Z
            2030-01-31 03:00:05.123456789+00:00 | 2030-01-31T03:00:05.123456789Z
            2030-01-31T03:00:05,5+05:30         | 2030-01-30T21:30:05.500Z
            2030-01-31 03:00:05 +0200           | 2030-01-31T01:00:05Z
            2030-01-31 03:00:05+02              | 2030-01-31T01:00:05Z
            2030-01-31 03:00:05 UTC             | 2030-01-31T03:00:05Z
            2030-01-31 03:00                    | 2030-01-31T02:00:00Z
            2030-07-31  3:00:09                 | 2030-07-31T01:00:09Z
            2030-01-31                          | 2030-01-30T23:00:00Z
            Thu, 31 Jan 2030 03:00:05 GMT       | 2030-01-31T03:00:05Z
            Thu, 31 Jan 2030 03:00:05 +0100     | 2030-01-31T02:00:05Z
            Fri Feb  1 07:38:06 UTC 2030        | 2030-02-01T07:38:06Z
            Fri Feb  1 07:38:06 PM UTC 2030     | 2030-02-01T19:38:06Z
            @1896058800.25                      | 2030-01-31T03:00:00.250Z
            6h                                  | 2030-02-01T06:00:00Z
            1h30m                               | 2030-02-01T10:30:00Z
            1.5 hours ago                       | 2030-02-01T10:30:00Z
            1w 2d                               | 2030-01-23T12:00:00Z
            250ms                               | 2030-02-01T11:59:59.750Z
            36500d                              | 1930-02-26T12:00:00Z
            now                                 | 2030-02-01T12:00:00Z
            """)
    void readsWhatPeopleTypeAndPaste(String text, Instant expected) {
        Moment moment = Moments.parse(text, BERLIN);

        assertThat(moment.resolve(NOW)).isEqualTo(expected);
        assertThat(Moments.parse(moment.text(), ZoneId.of("Asia/Tokyo"))).isEqualTo(moment);
        assertThat(Moments.parse(Moments.format(expected, BERLIN), BERLIN).resolve(NOW))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "6",
                "1M",
                "2 months",
                "-6h",
                "6h and more",
                "99999999999d",
                "yesterday",
                "03:00",
                "01/02/2030",
                "2030-02-30 03:00",
                "2030-01-31 25:00",
                "2030-01-31 03:00 CST",
                "2030-01-31 03:00+25:00"
            })
    void showsTheFormsWhenItCannotReadOne(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Moments.parse(text, BERLIN))
                .withMessageContainingAll("'" + text + "'", Moments.FORMS);
    }

    @Test
    void refusesALocalTimeThatDaylightSavingSkipsOrRepeats() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Moments.parse("2030-03-31 02:30", BERLIN))
                .withMessageContainingAll("ambiguous", "Europe/Berlin skipped");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Moments.parse("2030-10-27 02:30", BERLIN))
                .withMessageContainingAll("twice", "2030-10-27T02:30:00+02:00 or 2030-10-27T02:30:00+01:00");
    }

    @Test
    void saysHowItReadATime() {
        assertThat(Moments.describe(Instant.parse("2030-02-01T05:55:00Z"), NOW, BERLIN))
                .isEqualTo("2030-02-01T06:55:00.000+01:00 (6h 5m ago)");
        assertThat(Moments.describe(NOW.plusSeconds(90), NOW, BERLIN)).endsWith("(1m 30s from now)");
    }
}
