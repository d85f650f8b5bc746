package strew.gateway.s3.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
    private static final Instant TIME = Instant.parse("2030-01-05T12:00:00Z");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2030-01-05T12:00:00Z", "2030-01-05T12:00:00.0000000Z", "2030-01-05T12:00Z", "2030-01-05T12:00:00",
                "2030-01-05T12:00:00.000", "2030-01-05T17:30:00+05:30", "2030-01-05T17:30:00+0530",
                        "2030-01-05T09:00:00-03",
                "2030-01-05T12:00:00.000+0000", "20300105T120000Z"
            })
    void documentsAndHeadersTakeIso8601(String text) {
        assertThat(IsoTime.parse(text)).isEqualTo(TIME);
        assertThat(HttpTime.parse(text)).isEqualTo(TIME);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Sat, 05 Jan 2030 12:00:00 GMT", "Sat, 5 Jan 2030 12:00:00 UTC", "Saturday, 05-Jan-30 12:00:00 GMT",
                "Sat Jan  5 12:00:00 2030", "Sat, 05 Jan 2030 12:00:00 -0000", "Sat, 05 Jan 2030 20:00:00 +0800",
                "Sat, 05 Jan 2030 12:00:00 GMT+00:00", "Sat, 05 Jan 2030 04:00:00 PST", "Sat Jan 05 07:00:00 EST 2030",
                "Sat Jan 05 2030 13:00:00 GMT+0100 (CET)", "Sat, 05 Jan 2030 12:00:00 GMT; length=5"
            })
    void aHeadersDateIsInItsOwnZone(String text) {
        assertThat(HttpTime.parse(text)).isEqualTo(TIME);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "1893844800",
                "20300105",
                "2030-02-30T12:00:00Z",
                "2030-01-05T12:00:00+25:00",
                "2030-01-05T12:00:00 PST",
                "Sat, 05 Jan 2030 12:00:00 IST",
                "Sat, 05 Jan 2030 12:00:00 +9900"
            })
    void whatIsUncertainIsNoTime(String text) {
        assertThat(IsoTime.parse(text)).isNull();
        assertThat(HttpTime.parse(text)).isNull();
    }
}
