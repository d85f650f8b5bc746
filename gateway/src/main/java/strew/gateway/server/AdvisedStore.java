package strew.gateway.server;

import com.google.common.collect.ImmutableList;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.gateway.monitor.FileCheckResult;
import strew.store.Buckets;
import strew.store.CatalogFault;
import strew.store.Setup;
import strew.store.Store;
import strew.store.StoreStatus;
import strew.store.StoredObjects;
import strew.store.Upkeep;
import strew.store.Uploads;
import strew.store.admin.Admin;
import strew.store.usage.Meters;

/// A store whose status also warns of what only its data directory shows.
public record AdvisedStore(Store store, FileChecks advice) implements Store {
    @Override
    public StoreStatus status() {
        CompletableFuture<FileCheckResult> advised = advice.ask();
        StoreStatus own = store.status();
        FileCheckResult checkup = advised.join();
        return new StoreStatus(
                own.objects(),
                own.logicalBytes(),
                own.storedBytes(),
                own.packs(),
                own.degradedPacks(),
                own.clouds(),
                own.pools(),
                own.keySources(),
                own.gateways(),
                ImmutableList.<String>builder()
                        .addAll(own.warnings())
                        .addAll(checkup.warnings())
                        .addAll(Stream.of(checkup.export(), checkup.start())
                                .filter(Objects::nonNull)
                                .toList())
                        .build());
    }

    @Override
    public Buckets buckets() {
        return store.buckets();
    }

    @Override
    public StoredObjects objects() {
        return store.objects();
    }

    @Override
    public Uploads uploads() {
        return store.uploads();
    }

    @Override
    public Upkeep upkeep() {
        return store.upkeep();
    }

    @Override
    public Admin admin() {
        return store.admin();
    }

    @Override
    public Meters meters() {
        return store.meters();
    }

    @Override
    public Setup setup() {
        return store.setup();
    }

    @Override
    public boolean reachesCatalog() {
        return store.reachesCatalog();
    }

    @Override
    public @Nullable CatalogFault catalogFault() {
        return store.catalogFault();
    }

    @Override
    public boolean stopped() {
        return store.stopped();
    }

    @Override
    public CompletableFuture<Void> expelled() {
        return store.expelled();
    }

    @Override
    public void close() {
        store.close();
    }
}
