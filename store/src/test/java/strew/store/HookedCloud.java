package strew.store;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;
import strew.cloud.BlobContent;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.VersionPage;
import strew.store.config.CloudConfig;

/// A real cloud with a hook before each call, to fail it or to do something just then.
record HookedCloud(String name, Cloud inner, Hook hook) implements Cloud {
    interface Hook {
        /// `call` is like "put packs/00/…".
        void before(String cloud, String call) throws CloudException;

        default BlobPage listed(String cloud, BlobPage page) {
            return page;
        }
    }

    static UnaryOperator<CloudConfig> with(Hook hook) {
        return cloud -> cloud.withCloud(new HookedCloud(cloud.name(), cloud.cloud(), hook));
    }

    static void failIf(boolean condition, CloudException.Kind kind) throws CloudException {
        if (condition) {
            throw new CloudException(kind, "injected");
        }
    }

    @Override
    public String put(String blob, BlobContent content) throws CloudException {
        hook.before(name, "put " + blob);
        return inner.put(blob, content);
    }

    @Override
    public byte[] get(String blob, long offset, int length) throws CloudException {
        hook.before(name, "get " + blob);
        return inner.get(blob, offset, length);
    }

    @Override
    public byte[] getWhole(String blob, int maxLength) throws CloudException {
        hook.before(name, "get " + blob);
        return inner.getWhole(blob, maxLength);
    }

    @Override
    public BlobPage list(String prefix, String token) throws CloudException {
        hook.before(name, "list " + prefix);
        return hook.listed(name, inner.list(prefix, token));
    }

    @Override
    public void delete(String blob) throws CloudException {
        hook.before(name, "delete " + blob);
        inner.delete(blob);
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
    public CloudVersions versions() {
        CloudVersions versions = inner.versions();
        return new CloudVersions() {
            @Override
            public Stored put(String blob, BlobContent content, Instant until) throws CloudException {
                hook.before(name, "put " + blob);
                return versions.put(blob, content, until);
            }

            @Override
            public void extend(String blob, String version, Instant until) throws CloudException {
                hook.before(name, "extend " + blob);
                versions.extend(blob, version, until);
            }

            @Override
            public Optional<Instant> lockedUntil(String blob, String version) throws CloudException {
                hook.before(name, "lockedUntil " + blob);
                return versions.lockedUntil(blob, version);
            }

            @Override
            public byte[] get(String blob, String version, long offset, int length) throws CloudException {
                hook.before(name, "get " + blob);
                return versions.get(blob, version, offset, length);
            }

            @Override
            public byte[] getWhole(String blob, String version, int maxLength) throws CloudException {
                hook.before(name, "get " + blob);
                return versions.getWhole(blob, version, maxLength);
            }

            @Override
            public VersionPage list(String prefix, String token) throws CloudException {
                hook.before(name, "list " + prefix);
                return versions.list(prefix, token);
            }

            @Override
            public void delete(String blob, String version) throws CloudException {
                hook.before(name, "delete " + blob);
                versions.delete(blob, version);
            }

            @Override
            public Optional<String> whyNoLocks() throws CloudException {
                hook.before(name, "whyNoLocks");
                return versions.whyNoLocks();
            }
        };
    }

    @Override
    public void close() {
        inner.close();
    }
}
