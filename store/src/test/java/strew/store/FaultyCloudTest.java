package strew.store;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.cloud.CloudException.Kind.FULL;
import static strew.cloud.CloudException.Kind.REFUSED;
import static strew.store.HookedCloud.failIf;
import static strew.store.TestStore.assertFails;
import static strew.store.TestStore.random;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import strew.cloud.BlobPage;
import strew.store.StoreException.Reason;
import strew.store.config.CloudConfig;
import strew.store.engine.Histories;

/// Faults that last, where the simulation's pass.
class FaultyCloudTest extends StoreTest {
    private static final byte[] DATA = random(1, 300_000);

    @Test
    void aCloudThatListsWhatItWillNotServeBlocksNeitherAStartNorARecovery() throws IOException {
        test.put("k", DATA);
        test.close();
        String invented = "0000ffff-0000000000000000-000000000001";
        Files.write(test.cloud("b").resolve("journal/" + invented), DATA);
        test.eachCloud = HookedCloud.with((_, call) -> failIf(call.endsWith(invented), REFUSED));
        test.start().put("later", DATA);
        assertThat(test.recover(test.loseGateway(), false).objects()).isEqualTo(2);
    }

    @Test
    void cloudsThatAnswerAfterTheLossIsCertainAreNotTakenForAnOutage() {
        test.put("k", DATA);
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (cloud.compareTo("b") > 0 && call.startsWith("get packs/")) {
                sleepUninterruptibly(Duration.ofMillis(100));
            }
        });
        test.start();
        TestStore.remove(test.cloud("a").resolve("packs"));
        TestStore.remove(test.cloud("b").resolve("packs"));
        assertFails(Reason.DAMAGED, "good copy", () -> test.get("k"));
        assertThat(test.scrub(0, true).lostObjects()).isOne();
    }

    @Test
    void readsThatMissARecipeTogetherFetchItOnce() throws Exception {
        byte[] blocks = random(2, 3_000_000);
        test.put("k", blocks);
        test.close();
        TestStore.remove(root.resolve("state/recipes"));
        List<Thread> readers = new CopyOnWriteArrayList<>();
        List<String> fetches = new CopyOnWriteArrayList<>();
        CountDownLatch letGo = new CountDownLatch(1);
        // Whichever other clouds it hedges to, a fetch asks the first one once.
        test.eachCloud = HookedCloud.with((cloud, call) -> {
            if (call.startsWith("get packs/")) {
                if (cloud.equals("a")) {
                    fetches.add(call);
                }
                awaitUninterruptibly(letGo);
            }
        });
        test.start();
        Callable<byte[]> read = () -> {
            readers.add(Thread.currentThread());
            return test.get("k");
        };
        try (var threads = Executors.newCachedThreadPool()) {
            List<Future<byte[]>> reads =
                    Stream.generate(() -> threads.submit(read)).limit(4).toList();
            try {
                TestStore.eventually(() -> !fetches.isEmpty()
                        && readers.stream()
                                        .filter(reader -> reader.getState() == Thread.State.TIMED_WAITING)
                                        .count()
                                == 4);
            } finally {
                letGo.countDown();
            }
            for (Future<byte[]> bytes : reads) {
                assertThat(bytes.get()).isEqualTo(blocks);
            }
        }
        assertThat(fetches).as("the recipe's pack is asked for first").containsOnlyOnce(fetches.getFirst());
    }

    @Test
    void aReplacementCountsWhatTheUnaskedRepairRebuiltMeanwhile() {
        test.toggle("d");
        test.put("k", DATA);
        test.createCloud("new");
        int packs = test.files("a", "packs").size();
        var place = HookedCloud.with((_, call) -> {
                    if (call.startsWith("list packs/")
                            && Files.exists(test.cloud("new").resolve("store"))) {
                        TestStore.eventually(() -> test.store.status().degradedPacks() == 0);
                    }
                })
                .apply(TestStore.cloudAt("d", test.cloud("new")));
        assertThat(test.store.maintenance().replaceCloud(place, Progress.NONE).rebuilt())
                .isEqualTo(packs);
    }

    @Test
    void aRecoveryMustFenceTheJournalsOwnQuorumWhateverTheConfigurationSays() {
        another(4, 5).start().withBucket();
        Path key = test.loseGateway();
        List<String> few = List.of("a", "b", "c");
        var hooked = HookedCloud.with(
                (cloud, call) -> failIf(cloud.compareTo("b") > 0 && call.startsWith("put epochs/"), REFUSED));
        test.eachCloud = cloud -> hooked.apply(
                new CloudConfig(cloud.name(), cloud.cloud(), true, 0, Duration.ZERO, few.contains(cloud.name())));
        assertFails(Reason.UNAVAILABLE, "configuration is the latest", () -> test.recover(key, false));
    }

    @Test
    void aWriteDoesNotCountOnAReplacedCloudForWhatTheOldOneHeld() {
        test.toggle("d");
        test.put("lost", DATA);
        test.toggle("c");
        test.createCloud("new");
        AtomicBoolean written = new AtomicBoolean();
        var place = HookedCloud.with((_, call) -> {
                    boolean accepted = Files.exists(test.cloud("new").resolve("store"));
                    if (accepted && call.startsWith("list packs/") && !written.getAndSet(true)) {
                        test.put("again", DATA);
                    }
                })
                .apply(TestStore.cloudAt("c", test.cloud("new")));
        test.store.maintenance().replaceCloud(place, Progress.NONE);
        assertThat(test.get("again")).isEqualTo(DATA);
    }

    @Test
    void aCheckpointThatFailsLeavesNothingBehind() {
        AtomicInteger refused = new AtomicInteger();
        test.eachCloud = HookedCloud.with((cloud, call) -> failIf(
                !cloud.equals("a") && call.startsWith("put checkpoints/") && refused.incrementAndGet() > 0, FULL));
        test.tuning = TestStore.TUNING.withRecipeCacheBytes(0).withCheckpointBytes(1);
        test.start().put("k", DATA);
        TestStore.eventually(() -> refused.get() >= 3
                && Files.exists(test.cloud("a").resolve("checkpoints"))
                && test.files("a", "checkpoints").isEmpty());
        assertThat(test.recover(test.loseGateway(), true).objects()).isOne();
    }

    @Test
    void cloudsTooFullForTheJournalAreFreedOfWhatIsAlreadyDead() {
        AtomicBoolean full = new AtomicBoolean();
        test.eachCloud = HookedCloud.with((cloud, call) -> failIf(
                full.get()
                        && call.startsWith("put")
                        && !test.files(cloud, "packs").isEmpty(),
                FULL));
        test.start().put("dead", DATA);
        test.put("empty", new byte[0]);
        test.delete("dead");
        Histories.drop(test.store);
        test.store.maintenance().collect(new Maintenance.CollectOptions(Duration.ofDays(1), false), Progress.NONE);
        full.set(true);
        assertFails(Reason.FULL, "injected", () -> test.delete("empty"));
        assertThat(test.collect().deletedBytes()).isGreaterThan(DATA.length);
        test.delete("empty");
    }

    @Test
    void aListingOutOfOrderLeavesOnlyThatCloudUnchecked() {
        test.put("k", DATA);
        test.files("d", "packs").forEach(TestStore::remove);
        test.eachCloud = HookedCloud.with(new HookedCloud.Hook() {
            @Override
            public void before(String cloud, String call) {}

            @Override
            public BlobPage listed(String cloud, BlobPage page) {
                return cloud.equals("a") ? new BlobPage(page.blobs().reversed(), page.nextToken()) : page;
            }
        });
        Maintenance.ScrubReport report = test.start().scrub(0, false);
        assertThat(report.uncheckedClouds()).containsExactly("The listing of cloud a is out of order.");
        assertThat(report.damagedBlobs()).isGreaterThanOrEqualTo(2);
    }
}
