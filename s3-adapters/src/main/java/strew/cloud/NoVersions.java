package strew.cloud;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// See [CloudVersions#NONE].
final class NoVersions implements CloudVersions {
    private static final String REASON = "this cloud keeps no versions, and cannot lock blobs";

    @Override
    public Stored put(String name, BlobContent content, Instant until) throws CloudException {
        throw refusal();
    }

    @Override
    public void extend(String name, String version, Instant until) throws CloudException {
        throw refusal();
    }

    @Override
    public Optional<Instant> lockedUntil(String name, String version) throws CloudException {
        throw refusal();
    }

    @Override
    public byte[] get(String name, String version, long offset, int length) throws CloudException {
        throw refusal();
    }

    @Override
    public byte[] getWhole(String name, String version, int maxLength) throws CloudException {
        throw refusal();
    }

    @Override
    public VersionPage list(String prefix, @Nullable String token) throws CloudException {
        throw new CloudException(CloudException.Kind.UNVERSIONED, REASON);
    }

    @Override
    public void delete(String name, String version) throws CloudException {
        throw refusal();
    }

    @Override
    public Optional<String> whyNoLocks() {
        return Optional.of(REASON);
    }

    private static CloudException refusal() {
        return new CloudException(CloudException.Kind.REFUSED, REASON);
    }
}
