package strew.it;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Samples.KIB;

import com.microsoft.playwright.Locator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import strew.it.harness.CloudFolder.Fault;
import strew.it.harness.Samples;
import strew.testbed.Backend;
import strew.testbed.BlockedFolders;
import strew.testbed.TcpProxy;

/// What the console says of damage, of clouds in trouble and of jobs.
@Order(1)
class ConsoleTroubleTest extends ConsoleCase {
    private static final int PACKS = 12;

    private TcpProxy lastCloud;

    @BeforeAll
    void start() throws Exception {
        lastCloud = layout.fourFolders(3).proxied("d", Backend.MINIO);
        gateway = layout.add("d", "max_requests = 2").serveNewStore();
        gateway.put("first", Samples.random(98, 4 * KIB));
    }

    @BeforeEach
    void enter() throws Exception {
        gateway.admin().awaitHealth();
        signIn();
    }

    @Test
    void theHeadlineAndTheAdviceFollowTheCloudsAndAFailedCollectionIsInThePast() throws Exception {
        Locator health = tab.region("Health");
        assertThat(health).containsText("1 more cloud can be lost");

        layout.folder("b").suffer(Fault.REMOVED);
        tab.button("Refresh").click();
        assertThat(health).containsText("No more clouds can be lost");
        assertThat(health.locator(".down strong")).hasText("b");
        assertThat(tab.region("What to do")).containsText("Reads and writes work. No more clouds can be lost.");

        layout.folder("c").suffer(Fault.REMOVED);
        tab.button("Refresh").click();
        assertThat(health).containsText("No data can be read until 1 more cloud is back, and every write fails");
        assertThat(tab.region("What to do")).containsText("Reads and writes fail until enough clouds are back");
        assertThat(gateway.admin().runJob("{\"kind\": \"gc\"}").get("state").asString())
                .isEqualTo("failed");

        layout.folder("b").putBack();
        layout.folder("c").putBack();
        gateway.admin().awaitHealth();
        gateway.admin().complete("{\"kind\": \"gc\", \"dry_run\": true}");
        tab.button("Refresh").click();
        assertThat(health).containsText("4 of 4 clouds are up");
        assertThat(tab.region("What to do")).hasCount(0);
        assertThat(tab.region("Alerts"))
                .containsText(
                        Pattern.compile("The job \"gc\" failed at \\d+ \\w+ \\d{4}, \\d\\d:\\d\\d. At that time: "));

        gateway.abandon(Samples.random(99, 8 * KIB));
        tab.go("Jobs");
        tab.button("Collect…").click();
        tab.page().getByLabel("Dry run").check();
        tab.button("Start collection").click();
        assertThat(tab.job("Collection, as a dry run")).containsText(Pattern.compile("Would free [1-9]"));
        tab.button("Collect…").click();
        tab.button("Start collection").click();
        assertThat(tab.job("CollectionDone")).containsText(Pattern.compile("waits for a collection after \\d+ \\w+"));
        tab.go("Overview");
        assertThat(tab.region("Alerts")).not().containsText("failed");
        assertThat(tab.page().locator(".side .badge.bad")).hasText("1");
    }

    @Test
    void theHeadlineSaysThatWritesFailWhileReadsWork() throws Exception {
        try (var _ = new BlockedFolders(
                layout.folder("a").root().resolve("journal"),
                layout.folder("b").root().resolve("journal"))) {
            call(503, "PUT", "/v1/tenants/ann/quota", "{'quota_bytes': 1000000}");
            tab.button("Refresh").click();
            assertThat(tab.region("Health")).containsText("every write fails");
            assertThat(tab.region("What to do")).containsText("Cloud a takes no writes. Reads work, but writes fail.");
        }
        gateway.admin().awaitHealth();
        gateway.put("again", new byte[0]);
        tab.button("Refresh").click();
        assertThat(tab.region("Health")).containsText("can be lost");
    }

    @Test
    void aLostVersionIsNamedAndTheAlarmEndsOnceItIsUploadedAgain() throws Exception {
        gateway.s3().createBucket(create -> create.bucket("kept"));
        gateway.s3().putBucketVersioning(put -> put.bucket("kept").versioningConfiguration(to -> to.status("Enabled")));
        byte[] first = Samples.random(100, 4 * KIB);
        List<Path> blobs = newBlobs(() -> putVersion(first));
        putVersion(Samples.random(101, 4 * KIB));
        for (Path blob : blobs) {
            Files.delete(blob);
        }
        assertThat(blobs).hasSize(2);

        scrub(true);
        assertThat(tab.job("Scrub, with repair")).containsText("Unrepaired blobs2Lost objects1");
        tab.button("Show the lost objects").first().click();
        assertThat(tab.rows()).hasText(Pattern.compile("keptfileOlder version \\w+Upload the same bytes again.*"));
        tab.button("Done").click();
        gateway.admin().complete("{\"kind\": \"rewind\", \"bucket\": \"kept\", \"at\": \"0s\", \"dry_run\": true}");
        assertThat(tab.job("Rewind of kept")).containsText("a version that is brought back may be unreadable");
        tab.go("Overview");
        assertThat(tab.region("Health")).containsText("Some data is lost");

        putVersion(first);
        assertThat(tab.region("Health")).containsText("1 more cloud can be lost");
        assertThat(tab.region("Health").locator(".verdict")).containsClass("good");
        gateway.admin().complete("{\"kind\": \"gc\", \"grace\": \"PT0S\"}");
    }

    @Test
    void aScrubWithoutRepairSaysWhatBecameOfTheDamage() throws Exception {
        Files.delete(newBlobs(() -> gateway.put("whole", Samples.random(102, 4 * KIB)))
                .getFirst());

        scrub(false);

        Locator scrub = tab.job("ScrubDone");
        assertThat(scrub).containsText("found 1 missing or wrong blob. Automatic repair has since rebuilt 1 blob.");
        assertThat(scrub.locator(".bad, .warn")).hasCount(0);
        assertThat(tab.job("Repair")).containsText("automatic");
        tab.go("Overview");
        assertThat(tab.region("Safety")).containsText("Last checkedjust now");
    }

    @Test
    void aScrubThatIsCancelledOrInterruptedKeepsItsFindings() throws Exception {
        addPacks(300);
        for (boolean killed : List.of(false, true)) {
            Files.delete(newBlobs(() -> gateway.put("hurt", Samples.random(killed ? 103 : 104, 4 * KIB)))
                    .getFirst());
            tab.go("Jobs");
            tab.button("Scrub…").click();
            tab.page().getByLabel("Everything").check();
            lastCloud.delay(Duration.ofSeconds(1));
            try {
                tab.button("Start scrub").click();
                Locator scrub = tab.job("Scrub, reading 100%");
                // Three of the four clouds are quick.
                assertThat(scrub.locator("progress")).hasAttribute("value", Pattern.compile("^0\\.(7[5-9]|8)"));
                assertThat(scrub).containsText(Pattern.compile("Checking blobs: \\d+ of \\d+"));
                if (killed) {
                    Thread.sleep(Duration.ofSeconds(2)); // Progress is saved each second.
                    gateway.kill();
                } else {
                    tab.button("Cancel").click();
                    assertThat(scrub).containsText("Cancelled");
                }
            } finally {
                lastCloud.delay(Duration.ZERO);
            }
            if (!killed) {
                gateway.admin().awaitHealth();
            }
        }
        assertThat(tab.alert().first()).containsText("What you see may be out of date");
        serveAgain();

        assertThat(tab.job("Interrupted")).containsText("It had found 1 missing or wrong blob so far.");
        assertThat(tab.job("Cancelled")).containsText("It had found 1 missing or wrong blob so far.");
        assertThat(tab.page().getByText("What you see may be out of date")).hasCount(0);
    }

    @Test
    void aLostCloudIsReplacedFromThePageWithProgressToItsEnd() throws Exception {
        gateway.abandon(Samples.random(105, 8 * KIB));
        gateway.admin().complete("{\"kind\": \"gc\"}");
        addPacks(200);
        layout.folder("a").suffer(Fault.EMPTIED);
        tab.button("Refresh").click();
        assertThat(tab.region("What to do")).containsText("Cloud a has lost its data");

        tab.button("Replace…").click();
        lastCloud.delay(Duration.ofMillis(300));
        try {
            tab.button("Replace").click();
            assertThat(tab.region("Repair")).containsText(Pattern.compile("Repairing packs: [1-9] of \\d+"));
            tab.go("Jobs");
            tab.button("Cancel").click();
            assertThat(tab.job("Replacement of cloud a")).containsText("Cancelled");
            tab.go("Overview");
            assertThat(tab.region("Repair")).containsText("automatic");
        } finally {
            lastCloud.delay(Duration.ZERO);
        }
        assertThat(tab.region("Health").locator(".verdict")).containsClass("good");
        assertThat(tab.region("Repair")).hasCount(0);
        long held = 0;
        for (Path blob : layout.folder("a").packs()) {
            held += Files.size(blob);
        }
        assertThat(gateway.admin().cloud("a").get("stored_bytes").asLong()).isEqualTo(held);
        assertThat(gateway.get("object/200")).isEqualTo(Samples.random(200, 8 * KIB));
    }

    /// Another case's collection may have merged the earlier ones.
    private void addPacks(int firstSeed) throws Exception {
        for (int seed = firstSeed; seed < firstSeed + PACKS; seed++) {
            gateway.put("object/" + seed, Samples.random(seed, 8 * KIB));
        }
        gateway.admin().awaitHealth();
    }

    private void putVersion(byte[] content) {
        gateway.s3().putObject(put -> put.bucket("kept").key("file"), RequestBody.fromBytes(content));
    }

    private void scrub(boolean repair) {
        tab.go("Jobs");
        tab.button("Scrub…").click();
        tab.page().getByLabel("Repair what is damaged").setChecked(repair);
        tab.button("Start scrub").click();
    }

    /// The blobs that a write adds to the first two clouds.
    private List<Path> newBlobs(Runnable write) throws Exception {
        List<Path> before = blobs();
        write.run();
        gateway.admin().awaitHealth();
        List<Path> added = blobs();
        added.removeAll(before);
        return added;
    }

    private List<Path> blobs() throws Exception {
        List<Path> all = new ArrayList<>(layout.folder("a").packs());
        all.addAll(layout.folder("b").packs());
        return all;
    }
}
