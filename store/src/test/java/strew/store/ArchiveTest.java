package strew.store;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.store.HookedCloud.failIf;
import static strew.store.TestStore.random;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.CloudException;
import strew.store.config.CloudConfig;

/// Blobs that a provider still lists, and will not serve.
class ArchiveTest extends StoreTest {
    private static final byte[] DATA = random(1, 300_000);
    private static final BiPredicate<String, String> PACKS_OF_A =
            (cloud, blob) -> cloud.equals("a") && blob.startsWith("packs/");

    private volatile BiPredicate<String, String> listedAsArchived = (_, _) -> false;
    private volatile BiPredicate<String, String> refused = (_, _) -> false;

    @BeforeEach
    void storeOnRemoteClouds() {
        var hook = new HookedCloud.Hook() {
            @Override
            public void before(String cloud, String call) throws CloudException {
                failIf(call.startsWith("get ") && refused.test(cloud, call.substring("get ".length())), REFUSED);
            }

            @Override
            public BlobPage listed(String cloud, BlobPage page) {
                return new BlobPage(
                        page.blobs().stream()
                                .map(blob -> new BlobInfo(
                                        blob.name(),
                                        blob.length(),
                                        blob.modified(),
                                        blob.checksum(),
                                        listedAsArchived.test(cloud, blob.name())))
                                .toList(),
                        page.nextToken());
            }
        };
        test.eachCloud = cloud -> new CloudConfig(
                cloud.name(),
                new HookedCloud(cloud.name(), cloud.cloud(), hook),
                false,
                1,
                cloud.minimumBilled(),
                true);
        test.start().put("k", DATA);
        for (int seed = 2; seed < 8; seed++) {
            test.put("k" + seed, random(seed, 1000));
        }
    }

    @Test
    void aPlainScrubCountsArchivedPacks() {
        listedAsArchived = refused = PACKS_OF_A;
        Maintenance.ScrubReport report = test.scrub(0, false);
        assertThat(report.clean()).isFalse();
        assertThat(report.uncheckedClouds())
                .containsExactly(
                        "Cloud a lists %d packs that it will not serve, such as: injected.".formatted(report.packs()));
    }

    @Test
    void theAuditGoesOnPastPacksThatAreRefusedWithNoSignInTheListing() {
        List<Path> packs = test.files("a", "packs").stream().sorted().toList();
        TestStore.remove(packs.getLast());
        refused = PACKS_OF_A.and((_, blob) -> !packs.getLast().endsWith(blob));
        Maintenance.ScrubReport report = test.scrub(1, false);
        assertThat(report.damagedBlobs()).isOne();
        assertThat(report.uncheckedClouds()).singleElement().asString().contains("lists " + (packs.size() - 1));
    }

    @Test
    void packsArchivedOnEveryCloudAreNotGivenUp() {
        listedAsArchived = refused = (_, blob) -> blob.startsWith("packs/");
        Maintenance.ScrubReport report = test.scrub(0, true);
        assertThat(report.uncheckedClouds()).hasSameSizeAs(test.cloudNames);
        assertThat(report.lostObjects()).isZero();

        listedAsArchived = refused = (_, _) -> false;
        assertThat(test.get("k")).isEqualTo(DATA);
        assertThat(test.scrub(0, false).clean()).isTrue();
    }

    @Test
    void replacingAnArchivedCloudRebuildsItFromTheOthers() {
        listedAsArchived = refused = PACKS_OF_A;
        test.createCloud("new");
        test.store.maintenance().replaceCloud(TestStore.cloudAt("a", test.cloud("new")), Progress.NONE);
        assertThat(test.files("new", "packs")).hasSameSizeAs(test.files("b", "packs"));
        assertThat(test.scrub(1, false).clean()).isTrue();
    }

    @Test
    void aClassThatIsServedAllTheSameIsHealthyAndNotDownloaded() {
        listedAsArchived = (_, _) -> true;
        Maintenance.ScrubReport report = test.scrub(0, false);
        assertThat(report.clean()).isTrue();
        assertThat(report.bytesRead()).isZero();
    }

    @Test
    void anArchivedJournalIsNamedThoughAllButOneBlobIsRestored() {
        List<Path> segments = test.files("b", "journal").stream().sorted().toList();
        assertThat(segments).hasSizeGreaterThan(2);
        listedAsArchived = (cloud, blob) -> cloud.equals("b") && blob.matches("(checkpoints|journal)/.*");
        refused = listedAsArchived.and((_, blob) -> segments.get(1).endsWith(blob));
        assertThat(test.scrub(0, false).uncheckedClouds())
                .containsExactly("Cloud b has archived a part of the journal: injected.");
    }
}
