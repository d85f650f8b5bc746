package strew.store.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import strew.store.Deletion;
import strew.store.Draft;
import strew.store.Precondition;
import strew.store.StoreException;
import strew.store.TestStore;
import strew.store.catalog.Batch;
import strew.store.catalog.Catalog;
import strew.store.catalog.Records;
import strew.store.catalog.Snapshot;
import strew.store.catalog.Table;
import strew.store.engine.Engine;
import strew.store.pack.Hints;
import strew.store.pack.IndexRows;
import strew.store.pool.PoolRecord;
import strew.store.pool.TenantId;

/// The upgrades that give tenants their own chunker seeds and hints, and what must hold of those ever after.
final class TenantUpgrades {
    /// A bucket that stays in the first pool, and its tenant, who has data from before the upgrade.
    private static final String OLD = "old";

    private final World world;
    private final World.Machine narrator;
    private final Site site;
    private List<String> seeds;

    TenantUpgrades(World world, World.Machine narrator, Site site) {
        this.world = world;
        this.narrator = narrator;
        this.site = site;
    }

    /// Stores an object as format 1 did, and upgrades with a crash at some point. The weather must be calm.
    void begin() {
        ask(store -> store.buckets().create(OLD, OLD, OLD));
        if (world.chance(0.5)) {
            upgradeSeeds();
        }
        seeds = ask(TenantUpgrades::seedsOf);
        boolean apart = withCatalog(catalog -> firstPool(catalog).tenantsApart());
        assertThat(seeds.stream().distinct()).hasSize(apart ? seeds.size() : 1);
    }

    private void upgradeSeeds() {
        stopAndChange(catalog ->
                setSharedSeedTenants(catalog, List.of(TenantId.named(OLD).number())));
        site.restart();
        String poolsSeed = ask(TenantUpgrades::seedsOf).getFirst();
        byte[] bytes = TestStore.random(world.random.nextLong(), 2000);
        put("before", bytes);
        long stored = ask(Engine::status).storedBytes();

        stopAndChange(catalog -> setSharedSeedTenants(catalog, null));
        loseHints();
        site.restart();
        narrator.sleep(world.upTo(world.pick(List.of(20, 3000))));
        site.killAll();
        if (!site.shared()) {
            site.disks.cutPower();
        }
        site.restart();

        put("after", bytes);
        assertThat(ask(Engine::status).storedBytes()).isEqualTo(stored);
        assertThat(ask(TenantUpgrades::seedsOf).getFirst()).isEqualTo(poolsSeed);
        for (String key : List.of("before", "after")) {
            ask(store -> store.objects().delete(OLD, new Deletion(key, null, false, Precondition.NONE)));
        }
    }

    /// Kills the gateways, and leaves their catalog with no hints, as format 1 did.
    void loseHints() {
        try {
            stopAndChange(catalog -> {
                Batch batch = new Batch();
                catalog.rows(Table.HINT.key()).forEach(row -> batch.write(row.key(), null));
                catalog.apply(batch);
            });
        } catch (StoreException e) {
            world.note("the hints may be left: " + e.getMessage());
        }
    }

    /// For a store at rest.
    void check(Site.Gateway gateway) {
        assertThat(site.on(gateway.machine(), () -> seedsOf(gateway.store()))).isEqualTo(seeds);
        withCatalog(catalog -> {
            try (Snapshot rows = catalog.snapshot()) {
                List<PoolRecord> pools = PoolRecord.all(rows);
                assertThat(Hints.complete(rows, pools.getLast().id()))
                        .as("the second pool's hints are complete")
                        .isTrue();
                pools.stream()
                        .filter(pool -> Hints.complete(rows, pool.id()))
                        .forEach(pool -> IndexRows.assertHintsMatch(rows, pool.id()));
                return true;
            }
        });
    }

    private static List<String> seedsOf(Engine store) {
        return Stream.of(OLD, "left", "right")
                .map(tenant -> store.objects().chunking(OLD, tenant).seed())
                .toList();
    }

    private static PoolRecord firstPool(Catalog catalog) {
        return PoolRecord.all(catalog).getFirst();
    }

    private static void setSharedSeedTenants(Catalog catalog, List<Long> tenants) {
        PoolRecord pool = firstPool(catalog);
        catalog.apply(new Batch().write(pool.key(), Records.encode(pool.withSharedSeedTenants(tenants))));
    }

    private void put(String key, byte[] bytes) {
        ask(store -> TestStore.io(() -> {
            try (Draft draft = store.objects().write(OLD, OLD, new ByteArrayInputStream(bytes), bytes.length)) {
                return store.objects().put(draft, key, TestStore.PLAIN, Precondition.NONE);
            }
        }));
    }

    private <T> T ask(Function<Engine, T> call) {
        Site.Gateway gateway = site.gateways.getFirst();
        return site.on(gateway.machine(), () -> call.apply(gateway.store()));
    }

    private void stopAndChange(Consumer<Catalog> change) {
        site.killAll();
        withCatalog(catalog -> {
            change.accept(catalog);
            catalog.sync();
            return true;
        });
    }

    private <T> T withCatalog(Function<Catalog, T> use) {
        try (Catalog catalog = site.disks.seenFrom(narrator).open(site.catalogPlace())) {
            return use.apply(catalog);
        }
    }
}
