package strew.cloud.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static strew.cloud.CloudException.Kind.LOCKED;
import static strew.cloud.CloudException.Kind.NOT_FOUND;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.cloud.CloudException.Kind.WRONG_LENGTH;
import static strew.cloud.Finding.Level.PROBLEM;
import static strew.cloud.Finding.Level.WARNING;

import com.google.common.collect.Iterables;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.BlobVersion;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.cloud.CloudVersions;
import strew.cloud.CloudVersions.Stored;
import strew.cloud.Finding;
import strew.cloud.VersionPage;
import strew.cloud.net.Proxies;
import strew.cloud.remote.Provider;
import strew.testbed.Backend;

/// Versions and locks on a real S3 server.
abstract class S3LockContract extends ServerContract {
    static final String LOCKING = "locking";

    private final Backend backend;
    private final Instant later = Instant.now().plus(Duration.ofHours(1)).truncatedTo(ChronoUnit.SECONDS);

    S3LockContract(Backend backend) {
        super(backend);
        this.backend = backend;
    }

    CloudSpec lockingSpec() throws IOException, InterruptedException {
        server.createLockingBucket(LOCKING);
        return Specs.of(backend, server.endpoint(), LOCKING, prefix);
    }

    private Cloud openLocking() throws IOException, InterruptedException {
        return Clouds.guard(Clouds.adapter(lockingSpec(), PAGE_BLOBS), lockingSpec(), CloudLimits.DEFAULT);
    }

    @Test
    void aLockedVersionOutlastsDeletesOverwritesAndShorterLocks() throws Exception {
        byte[] bytes = random(5000);
        try (Cloud locking = openLocking()) {
            CloudVersions versions = locking.versions();
            assertThat(versions.whyNoLocks()).isEmpty();
            Stored stored = versions.put("packs/a", BlobContent.of(bytes), later.minusMillis(300));
            String id = stored.version();
            assertThat(versions.lockedUntil("packs/a", id)).contains(later);
            Instant created = all(versions, "").getFirst().created();
            assertThat(created).isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES));
            Thread.sleep(1100); // So that a new date would show, also in whole seconds.

            locking.put("packs/a", BlobContent.of(random(5000)));
            locking.delete("packs/a");
            assertFails(NOT_FOUND, () -> locking.getWhole("packs/a", 5000));
            assertFails(LOCKED, () -> versions.delete("packs/a", id));
            versions.extend("packs/a", id, later.plusSeconds(60));
            versions.extend("packs/a", id, later.plusSeconds(30));
            assertThat(versions.lockedUntil("packs/a", id)).contains(later.plusSeconds(60));

            assertThat(versions.getWhole("packs/a", id, 5000)).isEqualTo(bytes);
            assertThat(versions.get("packs/a", id, 10, 20)).isEqualTo(Arrays.copyOfRange(bytes, 10, 30));
            assertFails(WRONG_LENGTH, () -> versions.getWhole("packs/a", id, 4999));
            assertThat(all(versions, ""))
                    .hasSize(3)
                    .contains(new BlobVersion("packs/a", id, 5000, created, stored.checksum(), false, false, false))
                    .filteredOn(BlobVersion::latest)
                    .singleElement()
                    .matches(BlobVersion::marker);
        }
    }

    @Test
    void aMarkerOrAnAbsentVersionIsNotFoundAndCanBeDeleted() throws Exception {
        try (Cloud locking = openLocking()) {
            CloudVersions versions = locking.versions();
            locking.put("a", BlobContent.of(random(9)));
            locking.delete("a");
            List<BlobVersion> both = all(versions, "");
            assertThat(both).hasSize(2);
            for (BlobVersion version : both) {
                if (version.marker()) {
                    assertFails(NOT_FOUND, () -> versions.getWhole("a", version.version(), 9));
                } else {
                    assertThat(versions.lockedUntil("a", version.version())).isEmpty();
                }
                versions.delete("a", version.version());
            }
            assertThat(all(versions, "")).isEmpty();

            locking.put("a", BlobContent.of(random(9)));
            for (String absent : List.of(both.getLast().version(), "2030-01-01T00:00:00.0000000Z")) {
                assertFails(NOT_FOUND, () -> versions.getWhole("a", absent, 9));
                assertFails(NOT_FOUND, () -> versions.lockedUntil("a", absent));
                assertFails(NOT_FOUND, () -> versions.extend("a", absent, later));
                versions.delete("a", absent);
            }
            String unlocked = all(versions, "").getFirst().version();
            versions.extend("a", unlocked, later);
            assertFails(LOCKED, () -> versions.delete("a", unlocked));
        }
    }

    @Test
    void versionsAreListedInPagesAlsoWhileTheyAreDeleted() throws Exception {
        List<String> written = new ArrayList<>();
        try (Cloud locking = openLocking()) {
            CloudVersions versions = locking.versions();
            for (String name : List.of("journal/1", "packs/00/a", "packs/00/b", "packs/01/a", "packs/10/a", "store")) {
                for (int i = name.endsWith("b") ? 2 * PAGE_BLOBS + 1 : 2; i > 0; i--) {
                    locking.put(name, BlobContent.of(random(1)));
                    written.add(name);
                }
            }
            assertThat(all(versions, ""))
                    .doesNotHaveDuplicates()
                    .map(BlobVersion::name)
                    .isEqualTo(written);
            for (String start : List.of("packs/", "pa", "packs/0", "packs/00/b")) {
                assertThat(all(versions, start))
                        .map(BlobVersion::name)
                        .isEqualTo(written.stream()
                                .filter(name -> name.startsWith(start))
                                .toList());
            }

            String token = null;
            do {
                VersionPage page = versions.list("", token);
                assertThat(page.versions()).hasSizeLessThanOrEqualTo(PAGE_BLOBS);
                for (BlobVersion version : page.versions()) {
                    versions.delete(version.name(), version.version());
                }
                token = page.nextToken();
            } while (token != null);
            assertThat(all(versions, "")).isEmpty();
        }
    }

    @Test
    void aListingStartsAfterANameEvenIfThatIsGone() throws Exception {
        List<String> names = IntStream.range(0, 3 * PAGE_BLOBS)
                .mapToObj("journal/1-%02d"::formatted)
                .toList();
        for (String name : Iterables.concat(names, List.of("journal/2-00", "store"))) {
            put(name, 1);
        }
        cloud.delete(names.get(1));
        assertThat(namesAfter("journal/1-", names.get(1))).isEqualTo(names.subList(2, names.size()));
        assertThat(namesAfter("journal/", names.get(1)))
                .hasSize(names.size() - 1)
                .endsWith("journal/2-00");
        assertThat(namesAfter("journal/2-", names.get(1))).containsExactly("journal/2-00");
    }

    private List<String> namesAfter(String start, String after) throws CloudException {
        List<String> names = new ArrayList<>();
        String token = null;
        do {
            BlobPage page = cloud.listAfter(start, after, token);
            page.blobs().forEach(blob -> names.add(blob.name()));
            token = page.nextToken();
        } while (token != null);
        return names;
    }

    @Test
    @SuppressWarnings("deprecation") // Uploads need an MD5.
    void foreignNamesDoNotBreakAListing() throws Exception {
        try (Cloud locking = openLocking();
                Provider provider = Clouds.provider((CloudSpec.Remote) lockingSpec(), new Proxies(Map.of()))) {
            HashCode md5 = Hashing.md5().hashBytes(new byte[1]);
            for (int i = 0; i <= PAGE_BLOBS; i++) {
                provider.put(prefix + "a +%&\u0001" + i, BlobContent.of(new byte[1]), md5);
            }
            locking.put("b", BlobContent.of(random(1)));
            assertThat(all(locking.versions(), "")).map(BlobVersion::name).containsExactly("b");
            assertThat(locking.list("", locking.list("", null).nextToken()).blobs())
                    .hasSize(1);
        }
    }

    @Test
    void aBucketWithoutObjectLockTakesNoLockedPut() throws Exception {
        assertThat(cloud.versions().whyNoLocks()).get().asString().contains("has no Object Lock");
        assertThatThrownBy(() -> cloud.versions().put("a", BlobContent.of(random(9)), later))
                .hasMessageContaining("cannot lock blobs");
        assertFails(REFUSED, () -> cloud.versions().put("a", BlobContent.of(random(9)), later));
    }

    @Test
    void theCheckProvesLocksAndALaterOneRemovesWhatItCan() throws Exception {
        assertThat(CloudCheck.runWithLocks(lockingSpec()))
                .noneMatch(finding -> finding.level() == PROBLEM || finding.level() == WARNING)
                .map(Finding::text)
                .contains("a delete of the locked version was refused", "deleted a version that has no lock");
        assertThat(CloudCheckTest.complaints(CloudCheck.runWithLocks(spec())))
                .anyMatch(text -> text.startsWith("PROBLEM lock is set, but the bucket has no Object Lock"));

        try (Cloud locking = openLocking()) {
            String ended = "check-0123456789abcdef-lock";
            locking.put(ended, BlobContent.of(random(9)));
            locking.delete(ended);
            locking.put("check-list", BlobContent.of(random(9)));
            var _ = new LockProbe(locking, "check-" + "1".repeat(16), random(99)).findings(LockProbe.STALE_AFTER);
            assertThat(all(locking.versions(), ended)).hasSize(2);
            // Negative, since the provider's time is cut to a second.
            var _ = new LockProbe(locking, "check-" + "2".repeat(16), random(99)).findings(Duration.ofSeconds(-2));
            assertThat(all(locking.versions(), ""))
                    .filteredOn(version -> !version.marker())
                    .hasSize(4)
                    .filteredOn(BlobVersion::latest)
                    .map(BlobVersion::name)
                    .containsExactly("check-list");
            assertThat(all(locking.versions(), ended)).isEmpty();
        }
    }

    static List<BlobVersion> all(CloudVersions versions, String prefix) throws CloudException {
        List<BlobVersion> all = new ArrayList<>();
        String token = null;
        do {
            VersionPage page = versions.list(prefix, token);
            all.addAll(page.versions());
            token = page.nextToken();
        } while (token != null);
        return all;
    }
}
