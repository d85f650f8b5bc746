package strew.store.keysource;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import strew.keyservice.KeySource;
import strew.keyservice.remote.Replicas;
import strew.store.StoreStatus.KeyServerStatus;
import strew.store.StoreStatus.KeySourceStatus;

/// A key source under its configured name, with what `status` says of it.
final class NamedKeySource implements KeySource {
    private final String name;
    private final String description;
    private final KeySource inner;
    private final Supplier<List<Replicas.State>> servers;
    private final List<NamedKeySource> sites;
    private final LongAdder batches = new LongAdder();
    private final LongAdder chunks = new LongAdder();

    NamedKeySource(
            String name,
            String description,
            KeySource inner,
            Supplier<List<Replicas.State>> servers,
            List<NamedKeySource> sites) {
        this.name = name;
        this.description = description;
        this.inner = inner;
        this.servers = servers;
        this.sites = sites;
    }

    @Override
    public byte[] keys(byte[] requests) throws IOException {
        return keysFor(NO_TENANT, requests);
    }

    @Override
    public byte[] keysFor(long tenant, byte[] requests) throws IOException {
        try {
            byte[] keys = inner.keysFor(tenant, requests);
            batches.increment();
            chunks.add(requests.length / BYTES);
            return keys;
        } catch (IOException e) {
            throw new IOException("Key source %s gives no keys. %s".formatted(name, e.getMessage()), e);
        }
    }

    @Override
    public boolean keysSegments() {
        return inner.keysSegments();
    }

    KeySourceStatus status() {
        List<KeyServerStatus> replicas = servers.get().stream()
                .map(server -> new KeyServerStatus(
                        server.name(), server.up(), server.problem().orElse(null)))
                .toList();
        boolean up = (replicas.isEmpty() || replicas.stream().anyMatch(KeyServerStatus::up))
                && sites.stream().allMatch(site -> site.status().up());
        return new KeySourceStatus(name, description, up, batches.sum(), chunks.sum(), replicas);
    }

    @Override
    public void close() {
        inner.close();
    }
}
