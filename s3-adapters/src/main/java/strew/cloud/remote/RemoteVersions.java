package strew.cloud.remote;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobNames;
import strew.cloud.BlobVersion;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.VersionPage;

/// The versions of a [RemoteCloud]'s blobs.
///
/// A server that does not know locks may ignore them and answer with success. So locks are read back until one of a put
/// and one of an extension have been seen to hold. No provider lets a bucket lose the feature afterwards.
final class RemoteVersions implements CloudVersions {
    private final RemoteCloud cloud;
    private final ProviderVersions provider;
    private final int pageVersions;
    private volatile boolean putsProven;
    private volatile boolean extensionsProven;

    RemoteVersions(RemoteCloud cloud, ProviderVersions provider, int pageVersions) {
        this.cloud = cloud;
        this.provider = provider;
        this.pageVersions = pageVersions;
    }

    @Override
    public Stored put(String name, BlobContent content, Instant until) throws CloudException {
        String key = cloud.keyOf(name);
        Instant date = roundUp(until);
        Stored stored = cloud.send("write " + name, () -> {
            try {
                return provider.put(key, content, RemoteCloud.md5(content), date);
            } catch (ProviderException e) {
                throw e.problem() == Problem.REJECTED && isKnownNotToLock()
                        ? new ProviderException(Problem.NO_LOCKS, "")
                        : e;
            }
        });
        if (!putsProven) {
            putsProven = cloud.send("read back the lock of " + name, () -> {
                requireLock(key, stored.version(), date);
                return true;
            });
        }
        return stored;
    }

    @Override
    public void extend(String name, String version, Instant until) throws CloudException {
        String key = keyOf(name, version);
        Instant date = roundUp(until);
        cloud.send("lock " + name, () -> {
            boolean proven = extensionsProven;
            // Reading comes first, since an S3 server without locks could take the request for an upload.
            if (!proven && holds(key, version, date)) {
                return key;
            }
            try {
                provider.lock(key, version, date);
            } catch (ProviderException e) {
                if (e.problem().isRefusal() && holds(key, version, date)) {
                    return key;
                }
                throw e;
            }
            if (!proven) {
                requireLock(key, version, date);
                extensionsProven = true;
            }
            return key;
        });
    }

    @Override
    public Optional<Instant> lockedUntil(String name, String version) throws CloudException {
        String key = keyOf(name, version);
        return cloud.send("read the lock of " + name, () -> provider.lockedUntil(key, version));
    }

    @Override
    public byte[] get(String name, String version, long offset, int length) throws CloudException {
        String key = keyOf(name, version);
        ByteRange range = new ByteRange(offset, length);
        return cloud.send("read " + name, () -> {
            try (Download download = provider.get(key, version, range)) {
                return download.read(range);
            }
        });
    }

    @Override
    public byte[] getWhole(String name, String version, int maxLength) throws CloudException {
        String key = keyOf(name, version);
        return cloud.send("read " + name, () -> {
            try (Download download = provider.get(key, version, null)) {
                return download.readWhole(maxLength);
            }
        });
    }

    @Override
    public VersionPage list(String prefix, @Nullable String token) throws CloudException {
        String start = cloud.startOf(prefix);
        return cloud.send("list the versions of " + prefix + "*", () -> {
            VersionPage page = provider.list(start, token, pageVersions);
            RemoteCloud.requireAdvance(token, page.nextToken());
            List<BlobVersion> ours = page.versions().stream()
                    .filter(version -> version.name().startsWith(start))
                    .map(version -> version.withName(cloud.nameOf(version.name())))
                    .filter(version -> BlobNames.isValid(version.name()))
                    .toList();
            return new VersionPage(ours, Strings.emptyToNull(page.nextToken()));
        });
    }

    @Override
    public void delete(String name, String version) throws CloudException {
        String key = keyOf(name, version);
        cloud.send("delete a version of " + name, () -> {
            try {
                provider.delete(key, version);
            } catch (ProviderException e) {
                if (e.problem() != Problem.NO_BLOB) {
                    throw explainRefusal(e, key, version);
                }
            }
            return key;
        });
    }

    @Override
    public Optional<String> whyNoLocks() throws CloudException {
        return cloud.send("read the lock settings", provider::whyNoLocks);
    }

    /// Some providers refuse to delete a locked version in the words that they use for a lack of permission.
    private ProviderException explainRefusal(ProviderException refusal, String key, String version) throws IOException {
        if (refusal.problem() == Problem.LOCKED || !refusal.problem().isRefusal()) {
            return refusal;
        }
        // The refusal's own date, since the lock may end before it has been read.
        Instant refused = cloud.providerTime().map(ProviderTime::date).orElseGet(Instant::now);
        try {
            return holds(key, version, refused) ? new ProviderException(Problem.LOCKED, "") : refusal;
        } catch (ProviderException e) {
            return e.problem().kind() == CloudException.Kind.TRANSIENT ? e : refusal;
        }
    }

    private boolean isKnownNotToLock() {
        try {
            return whyNoLocks().isPresent();
        } catch (CloudException _) {
            return false;
        }
    }

    private boolean holds(String key, String version, Instant date) throws IOException {
        return provider.lockedUntil(key, version)
                .filter(end -> !end.isBefore(date))
                .isPresent();
    }

    private void requireLock(String key, String version, Instant date) throws IOException {
        if (!holds(key, version, date)) {
            throw ProviderException.ignoredLock();
        }
    }

    /// Without a version, a provider would act on the latest.
    private String keyOf(String name, String version) {
        checkArgument(!version.isEmpty(), "no version of %s is named", name);
        return cloud.keyOf(name);
    }

    private static Instant roundUp(Instant date) {
        return date.plusSeconds(1).minusNanos(1).truncatedTo(ChronoUnit.SECONDS);
    }
}
