package strew.it;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static strew.it.harness.Samples.KIB;

import com.microsoft.playwright.Locator;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import strew.it.harness.Samples;
import strew.it.harness.SmallDisk;

/// A class of its own, as it is skipped where no small disk can be mounted.
class ConsoleFullCloudTest extends ConsoleCase {
    private SmallDisk disk;

    @BeforeAll
    void start() throws Exception {
        layout.fourFolders(3);
        disk = SmallDisk.mount(sandbox, sandbox.path("disk"), 8);
        layout.directory("a", Files.createDirectory(disk.root().resolve("strew")));
        gateway = layout.serveNewStore();
    }

    @Test
    void theAdviceSaysWhatWorksAndGoesOnceThereIsRoom() throws Exception {
        disk.fill();
        gateway.put("missed", Samples.random(1, 300 * KIB));

        signIn();
        Locator advice = tab.region("What to do");
        assertThat(advice).containsText("Cloud a is full. Reads and writes work.");
        assertThat(advice).containsText("Raise its quota or free some space there");

        disk.makeRoom();
        gateway.put("after", Samples.random(2, 8 * KIB));
        gateway.admin().awaitHealth();
        tab.button("Refresh").click();
        assertThat(tab.region("Health")).containsText("1 more cloud can be lost");
        assertThat(advice).hasCount(0);
    }
}
