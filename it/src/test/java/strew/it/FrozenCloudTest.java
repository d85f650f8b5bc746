package strew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;
import static strew.it.harness.Samples.assertSameBytes;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Model;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.Backend;
import strew.testbed.TcpProxy;

/// Requests succeed while a cloud accepts connections and never answers, and later ones leave it alone.
///
/// The simulation has a test of the same name for how long they take.
class FrozenCloudTest {
    private static final int PROBES = 4;
    private static final int LATER_REQUESTS = 10;

    @AutoClose
    private final Sandbox sandbox = new Sandbox().useJavaOptions(Sandbox.SMALL_HEAP);

    private final Layout layout = new Layout(sandbox);
    private final Model model = new Model();

    @Test
    void requestsSucceedAndLaterOnesLeaveItAlone() throws Exception {
        // It holds the first data share and costs no more than the others, so reads turn to it.
        TcpProxy frozen = layout.proxied("a", Backend.MINIO);
        for (String name : List.of("b", "c", "d")) {
            layout.remote(name, Backend.MINIO);
        }
        Gateway gateway = layout.pool("default", 3, "a", "b", "c", "d").serveNewStore();
        byte[] large = Samples.random(1, 64 * MIB);
        gateway.put("large", large);
        assertSameBytes("large", gateway.get("large"), large);

        frozen.freeze();
        long before = frozen.requests();
        assertSameBytes("large", gateway.get("large"), large);
        assertThat(frozen.requests()).as("the GET met the frozen cloud").isGreaterThan(before);
        before = frozen.requests();
        assertSameBytes("large", gateway.get("large"), large);
        assertThat(frozen.requests() - before)
                .as("the next GET leaves it alone")
                .isLessThanOrEqualTo(PROBES);
        frozen.thaw();
        gateway.admin().awaitHealth();

        frozen.freeze();
        model.put(gateway, "written while frozen", 64 * MIB);
        before = frozen.requests();
        for (int i = 0; i < LATER_REQUESTS; i++) {
            model.put(gateway, "later/" + i, 100 * KIB);
            gateway.get("later/" + i);
        }
        assertThat(frozen.requests() - before).as("only probes reach it").isLessThanOrEqualTo(PROBES);
        model.assertReadable(gateway);

        assertThat(gateway.admin().degradedPacks()).isPositive();
        frozen.thaw();
        gateway.admin().awaitHealth();
    }
}
