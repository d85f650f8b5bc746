package strew.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import strew.gateway.s3.protocol.Ceilings;

class S3SettingsTest {
    private static Ceilings read(String table) throws IOException {
        return new Configuration(Path.of("strew.toml"), Configuration.firstRunText() + table, Map.of()).ceilings();
    }

    @Test
    void anAdministratorSetsTheCeilings() throws IOException {
        assertThat(read("")).isEqualTo(Ceilings.DEFAULT);
        assertThat(read("[s3]\nmax_compliance_lock = '11000d'\nmax_v2_link = '1h'"))
                .isEqualTo(new Ceilings(Duration.ofDays(11_000), Duration.ofHours(1)));
        assertThatThrownBy(() -> read("[s3]\nmax_compliance_lock = '10 years'"))
                .hasMessageContainingAll("max_compliance_lock", "365d");
    }
}
