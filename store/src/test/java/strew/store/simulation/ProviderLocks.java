package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import strew.store.LockingCloud.Version;
import strew.store.Protection;
import strew.store.config.LockPeriod;
import strew.store.engine.Engine;
import strew.store.engine.PackRecords;
import strew.store.journal.log.CheckpointManifest;
import strew.store.journal.log.JournalListing;
import strew.store.pack.Pack;
import strew.store.pack.PackId;

/// Turns on provider locks, and checks their promise against what the buckets really hold.
final class ProviderLocks {
    private static final Duration LONGEST_RENEWAL = Duration.ofMinutes(40);

    private static final int FIRST_POOL = 1;

    private final World world;
    private final Site site;
    private final Requests requests;

    ProviderLocks(World world, Site site, Requests requests) {
        this.world = world;
        this.site = site;
        this.requests = requests;
    }

    /// For the next start. Null turns them off.
    void configure(Duration lock) {
        for (Provider provider : site.providers) {
            provider.bucket.versioned = true;
            provider.lock = lock;
        }
    }

    boolean used() {
        return site.providers.stream().anyMatch(provider -> provider.bucket.versioned);
    }

    Protection protection() {
        return requests.ask(Engine::status).protection();
    }

    /// Waits in calm until every cloud has the date of the present generation.
    void awaitRenewal() {
        requests.await(
                "the locks to be renewed",
                LONGEST_RENEWAL,
                store -> store.status().protection().clouds().stream()
                        .filter(cloud -> cloud.lock() != null)
                        .allMatch(cloud -> cloud.until() != null
                                && !cloud.until().isBefore(new LockPeriod(cloud.lock()).due(world.now()))));
    }

    /// Every needed blob is locked `lock` ahead, and no sooner than the status says.
    void checkPromise() {
        Protection protection = protection();
        assertThat(protection.state()).as("%s", protection).isEqualTo(Protection.State.PROTECTED);
        List<Pack> packs = requests.ask(PackRecords::live);
        for (Protection.CloudLocks cloud : protection.clouds()) {
            Provider provider = site.providers.stream()
                    .filter(each -> each.name.equals(cloud.name()))
                    .findAny()
                    .orElseThrow();
            if (provider.lock != null) {
                assertThat(cloud.until()).isAfterOrEqualTo(world.now().plus(provider.lock));
                for (Version needed : needed(provider, packs)) {
                    assertThat(needed.until())
                            .as("the lock of %s on %s", needed.name(), provider.name)
                            .isAfterOrEqualTo(cloud.until());
                    requests.count("locks checked", 1);
                }
            }
        }
    }

    private List<Version> needed(Provider provider, List<Pack> packs) {
        List<Version> needed = new ArrayList<>();
        for (String prefix : List.of("store", "keys/", "escrow/", "epochs/", "checkpoints/", "journal/")) {
            needed.addAll(provider.bucket.visible(prefix));
        }
        // What this cloud's newest checkpoint replaces only waits to be deleted.
        needed.stream()
                .map(Version::name)
                .filter(name -> name.endsWith(CheckpointManifest.SUFFIX))
                .map(JournalListing::positionOf)
                .max(Comparator.naturalOrder())
                .ifPresent(newest -> needed.removeIf(blob -> blob.name().matches("(checkpoints|journal)/.*")
                        && newest.follows(JournalListing.positionOf(blob.name()))));
        int place = site.providers.indexOf(provider);
        for (Pack pack : packs) {
            // The second pool has the clouds in reverse.
            int share = pack.pool() == FIRST_POOL ? place : site.providers.size() - 1 - place;
            if (pack.heldBy(share)) {
                List<Version> recorded = provider.bucket.all(pack.id().name()).stream()
                        .filter(version ->
                                version.id().equals(pack.blobs().get(share).versionId()))
                        .toList();
                assertThat(recorded)
                        .as("the recorded version of %s on %s", pack.id().name(), provider.name)
                        .hasSize(1);
                needed.addAll(recorded);
            }
        }
        return needed;
    }

    /// Lets every lock that has been set end, and renews those that are needed.
    void outlast() {
        Instant last = site.providers.stream()
                .flatMap(provider -> provider.bucket.all("").stream())
                .map(Version::until)
                .reduce(world.now(), Comparators::max);
        world.skipDays((int) Duration.between(world.now(), last).toDays() + 1);
        awaitRenewal();
    }

    /// Lets the locks of all garbage end, collects it, and sees that no version of a pack is left.
    void collectOnceUnlocked(Jobs jobs) {
        outlast();
        jobs.collect();
        for (Provider provider : site.providers) {
            assertThat(provider.bucket.all(PackId.PREFIX))
                    .as("versions of packs on %s", provider.name)
                    .isEmpty();
            // The renewal has just hidden some, whose locks may last.
            assertThat(provider.bucket.all(""))
                    .filteredOn(version -> !version.marker() && !version.until().isAfter(world.now()))
                    .as("unlocked versions on %s", provider.name)
                    .isSubsetOf(provider.bucket.visible(""));
        }
        requests.count("locked stores emptied", 1);
    }

    /// No bucket holds an old version or a delete marker.
    void checkNothingPiledUp() {
        for (Provider provider : site.providers) {
            assertThat(Lists.transform(provider.bucket.all(""), Version::name))
                    .as("the versions on %s", provider.name)
                    .isEqualTo(Lists.transform(provider.bucket.visible(""), Version::name));
        }
    }
}
