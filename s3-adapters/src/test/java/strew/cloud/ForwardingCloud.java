package strew.cloud;

import java.time.Duration;
import java.util.Optional;

/// Override a call to inject a fault.
public class ForwardingCloud implements Cloud {
    private final Cloud inner;

    public ForwardingCloud(Cloud inner) {
        this.inner = inner;
    }

    @Override
    public String put(String name, BlobContent content) throws CloudException {
        return inner.put(name, content);
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        return inner.get(name, offset, length);
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        return inner.getWhole(name, maxLength);
    }

    @Override
    public BlobPage list(String prefix, String token) throws CloudException {
        return inner.list(prefix, token);
    }

    @Override
    public void delete(String name) throws CloudException {
        inner.delete(name);
    }

    @Override
    public CloudVersions versions() {
        return inner.versions();
    }

    @Override
    public void deleteUnfinished(Duration age) throws CloudException {
        inner.deleteUnfinished(age);
    }

    @Override
    public Optional<ProviderTime> providerTime() {
        return inner.providerTime();
    }

    @Override
    public void close() {
        inner.close();
    }
}
