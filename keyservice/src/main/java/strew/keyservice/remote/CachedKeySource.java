package strew.keyservice.remote;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import strew.keyservice.KeySource;

/// Remembers a slow source's keys for each tenant, in memory alone, and asks it for the rest of a batch in one call.
public final class CachedKeySource implements KeySource {
    private record Request(long tenant, HashCode hash) {}

    private final KeySource source;
    private final Cache<Request, byte[]> cache;

    /// Each key takes about 200 bytes.
    public CachedKeySource(KeySource source, long mostKeys) {
        checkArgument(!source.keysSegments(), "a key that depends on its batch cannot be cached");
        this.source = source;
        this.cache = Caffeine.newBuilder()
                .maximumSize(mostKeys)
                .executor(Runnable::run)
                .build();
    }

    @Override
    public byte[] keys(byte[] requests) throws IOException {
        return keysFor(NO_TENANT, requests);
    }

    @Override
    public byte[] keysFor(long tenant, byte[] requests) throws IOException {
        checkArgument(requests.length % BYTES == 0, "a batch of %s bytes ends inside a request", requests.length);
        List<Request> wanted = new ArrayList<>();
        for (int at = 0; at < requests.length; at += BYTES) {
            wanted.add(new Request(tenant, HashCode.fromBytes(Arrays.copyOfRange(requests, at, at + BYTES))));
        }
        Map<Request, byte[]> keys = new HashMap<>(cache.getAllPresent(wanted));
        List<Request> missing = wanted.stream()
                .filter(request -> !keys.containsKey(request))
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            byte[] answers = source.keysFor(
                    tenant,
                    Bytes.concat(missing.stream()
                            .map(request -> request.hash().asBytes())
                            .toArray(byte[][]::new)));
            for (int i = 0; i < missing.size(); i++) {
                byte[] key = Arrays.copyOfRange(answers, i * BYTES, (i + 1) * BYTES);
                keys.put(missing.get(i), key);
                cache.put(missing.get(i), key);
            }
        }
        return Bytes.concat(wanted.stream()
                .map(request -> requireNonNull(keys.get(request)))
                .toArray(byte[][]::new));
    }

    @Override
    public void close() {
        source.close();
    }
}
