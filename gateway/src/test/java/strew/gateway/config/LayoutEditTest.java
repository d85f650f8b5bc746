package strew.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import strew.cloud.CloudSpec;
import strew.store.config.DedupScope;
import strew.store.config.Layout;
import strew.store.config.Lineage;
import strew.store.config.PoolConfig;
import strew.store.config.StoreConfig;

class LayoutEditTest {
    private static final Path FILE = Path.of("/nowhere/strew.toml");
    private static final String TEXT = """
            escrow = true # A remark.
            cloud = [
              { name = "a", type = "directory", path = "${DISKS}/a", journal = false },
              { name = "b", type = "directory", path = "b" },
              { name = "c", type = "directory", path = "c" },
            ]
            pool = [{ name = "old", clouds = ["a", "b"], k = 2 }]
            """;

    private final Configuration configuration = new Configuration(FILE, TEXT, Map.of("DISKS", "disks"));

    @Test
    void aConfigurationThatIsCurrentKeepsItsText() {
        assertThat(LayoutEdit.apply(configuration, layoutOf(configuration)).textAt(FILE))
                .isEqualTo(TEXT);
    }

    @Test
    void everyPartOfALayoutIsWritten() {
        List<String> clouds = List.of("a", "b", "x", "y");
        String chunker = PoolConfig.CHUNKERS.getLast();
        PoolConfig added =
                new PoolConfig("new", clouds, 3, "secure-raid", 2, chunker, 5000, DedupScope.TENANT, "embedded", 4);
        PoolConfig kept = layoutOf(configuration).pools().getFirst();
        Layout wanted =
                new Layout(clouds, List.of("a", "x"), List.of(added, kept), false, new Lineage("0123456789012345"));

        Configuration edited = LayoutEdit.apply(configuration, wanted);

        assertThat(layoutOf(edited)).isEqualTo(wanted);
        assertThat(edited.spec("x")).isInstanceOf(CloudSpec.Unknown.class);
        assertThat(edited.sharedFailureDomains()).isEmpty();
        assertThat(edited.textAt(FILE)).contains("${DISKS}/a");
    }

    private static Layout layoutOf(Configuration configuration) {
        StoreConfig config = configuration.storeConfig(Path.of("state"), Path.of("key"));
        config.clouds().forEach(cloud -> cloud.cloud().close());
        return Layout.of(config);
    }
}
