package strew.gateway.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.store.catalog.Catalog;
import strew.store.catalog.RocksCatalog;
import strew.store.cluster.CatalogAlertLog;
import strew.store.cluster.Membership;
import strew.store.runtime.SystemHost;

/// Gateways on one catalog, and what their webhooks are told between them.
class AnnouncerTest {
    private static final Alert DOWN = new Alert("cloud_down", "a", "Cloud a is down.", Instant.EPOCH);

    private final List<String> told = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();
    private Catalog catalog;

    private final class Member {
        final Membership membership = Membership.join(new SystemHost(), catalog, "layout");
        final Announcer announcer;

        /// One that does not deliver is as one that is killed while it tries.
        Member(boolean delivers) {
            members.add(this);
            announcer = new Announcer((alert, firing, then) -> {
                if (delivers) {
                    told.add((firing ? "+" : "-") + alert.name());
                    then.run();
                }
            });
        }

        void sees(Alert... firing) {
            for (int look = 0; look < 2; look++) {
                announcer.update(new CatalogAlertLog(membership), List.of(firing));
            }
        }
    }

    @BeforeEach
    void open(@TempDir Path directory) {
        catalog = new RocksCatalog(directory);
    }

    @AfterEach
    void close() {
        members.forEach(member -> member.membership.close());
        catalog.close();
    }

    @Test
    void anAlertFiresWithTheFirstGatewayAndEndsWithTheLast() {
        Member one = new Member(true);
        Member other = new Member(true);
        one.sees(DOWN);
        other.sees(DOWN);
        one.sees();
        assertThat(told).containsExactly("+cloud_down");

        other.sees();
        one.sees();
        assertThat(told).containsExactly("+cloud_down", "-cloud_down");
    }

    @Test
    void aRestartNeitherRepeatsAnAlertNorLosesItsEnd() {
        for (Alert[] firing : new Alert[][] {{DOWN}, {DOWN}, {}}) {
            Member gateway = new Member(true);
            gateway.sees(firing);
            gateway.membership.close();
        }
        assertThat(told).containsExactly("+cloud_down", "-cloud_down");
    }

    @Test
    void anotherGatewayDeliversWhatOneTookWithIt() {
        Member killed = new Member(false);
        Member other = new Member(true);
        killed.sees(DOWN);
        other.sees(DOWN);
        assertThat(told).isEmpty();

        killed.membership.close();
        other.sees(DOWN);
        assertThat(told).containsExactly("+cloud_down");
    }

    @Test
    void withoutTheCatalogAGatewayAnnouncesAloneWhatIsNew() {
        Alert refused = new Alert("writes_refused", "", "Writes are refused.", Instant.EPOCH);
        Member gateway = new Member(true);
        gateway.sees(DOWN);
        gateway.announcer.update(null, List.of(DOWN, refused));
        gateway.sees(DOWN, refused);
        gateway.sees();
        assertThat(told).containsExactly("+cloud_down", "+writes_refused", "-writes_refused", "-cloud_down");
    }
}
