package strew.cloud.azure;

import static java.time.ZoneOffset.UTC;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.http.rest.PagedResponse;
import com.azure.core.http.rest.Response;
import com.azure.storage.blob.BlobAsyncClient;
import com.azure.storage.blob.BlobContainerAsyncClient;
import com.azure.storage.blob.models.BlobContainerProperties;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobImmutabilityPolicy;
import com.azure.storage.blob.models.BlobImmutabilityPolicyMode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.BlockBlobItem;
import com.google.common.base.Strings;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import strew.cloud.BlobContent;
import strew.cloud.BlobVersion;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.VersionPage;
import strew.cloud.remote.ByteRange;
import strew.cloud.remote.Download;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;
import strew.cloud.remote.ProviderVersions;

/// An Azure container's versions, and their immutability policies in the mode `Locked`.
final class AzureVersions implements ProviderVersions {
    /// Our id for a blob that was written while versioning was off. Azure gives it one only when it is replaced.
    private static final String UNVERSIONED = "null";

    private static final HashCode MD5_OF_NOTHING = HashCode.fromString("d41d8cd98f00b204e9800998ecf8427e");
    private static final Duration WEAK_LOCK = Duration.ofMinutes(5);

    private final AzureProvider provider;
    private final BlobContainerAsyncClient container;

    AzureVersions(AzureProvider provider, BlobContainerAsyncClient container) {
        this.provider = provider;
        this.container = container;
    }

    @Override
    public CloudVersions.Stored put(String key, BlobContent content, HashCode md5, Instant until) throws IOException {
        BlockBlobItem stored = provider.upload(key, content, md5, strict(until));
        if (Strings.isNullOrEmpty(stored.getVersionId())) {
            throw ProviderException.ignoredLock();
        }
        return new CloudVersions.Stored(stored.getVersionId(), HexFormat.of().formatHex(stored.getContentMd5()));
    }

    @Override
    public void lock(String key, String version, Instant until) throws IOException {
        AzureErrors.await(blob(key, version).setImmutabilityPolicyWithResponse(strict(until), null));
    }

    @Override
    public Optional<Instant> lockedUntil(String key, String version) throws IOException {
        return Optional.ofNullable(
                        AzureErrors.await(blob(key, version).getProperties()).getImmutabilityPolicy())
                .filter(lock -> lock.getPolicyMode() == BlobImmutabilityPolicyMode.LOCKED)
                .map(BlobImmutabilityPolicy::getExpiryTime)
                .map(OffsetDateTime::toInstant);
    }

    @Override
    public Download get(String key, String version, @Nullable ByteRange range) throws IOException {
        return AzureProvider.download(blob(key, version), range);
    }

    @Override
    public VersionPage list(String prefix, @Nullable String token, int maxVersions) throws IOException {
        PagedResponse<BlobItem> page = provider.page(prefix, token, maxVersions, true);
        return new VersionPage(
                page.getValue().stream().map(AzureVersions::versionOf).toList(), page.getContinuationToken());
    }

    /// The current version cannot be deleted by its id. Deleting the name first makes it an old version.
    @Override
    public void delete(String key, String version) throws IOException {
        BlobAsyncClient blob = blob(key, version);
        Mono<Response<Void>> delete = Mono.defer(() -> blob.deleteWithResponse(null, null));
        AzureErrors.await(delete.onErrorResume(
                e -> is(e, BlobErrorCode.fromString("OperationNotAllowedOnRootBlob")),
                _ -> blob.getProperties().flatMap(current -> hide(key, current)).then(delete)));
    }

    @Override
    public Optional<String> whyNoLocks() throws IOException {
        Response<BlobContainerProperties> answer = AzureErrors.await(container.getPropertiesWithResponse(null));
        AzureProvider.requireAzure(answer);
        return requireNonNullElse(answer.getValue().isImmutableStorageWithVersioningEnabled(), false)
                ? Optional.empty()
                : Optional.of("the container has no version-level immutability: turn on versioning for the account, and"
                        + " make a new container with it or migrate this one");
    }

    /// Azure refuses to delete the name of a locked version, but lets an empty version be put on top, and deleted.
    ///
    /// @return false if the lock is not a version's, and so forbids this too
    boolean hideLocked(String key) throws IOException {
        BlobAsyncClient current = container.getBlobAsyncClient(key);
        // A weak lock of our own keeps the container's default, which may be strict, off the empty version.
        Instant soon =
                provider.time().map(ProviderTime::date).orElseGet(Instant::now).plus(WEAK_LOCK);
        String empty;
        try {
            empty = provider.upload(
                            key,
                            BlobContent.of(new byte[0]),
                            MD5_OF_NOTHING,
                            strict(soon).setPolicyMode(BlobImmutabilityPolicyMode.UNLOCKED))
                    .getVersionId();
        } catch (ProviderException e) {
            if (e.problem().isRefusal()) {
                return false;
            }
            throw e;
        }
        AzureErrors.await(current.deleteImmutabilityPolicyWithResponse());
        AzureErrors.await(current.deleteWithResponse(null, null));
        if (empty != null) {
            delete(key, empty);
        }
        return true;
    }

    /// Leaves alone a version that has been put on top meanwhile.
    private Mono<Response<Void>> hide(String key, BlobProperties current) {
        return container
                .getBlobAsyncClient(key)
                .deleteWithResponse(null, new BlobRequestConditions().setIfMatch(current.getETag()))
                .onErrorComplete(e -> is(e, BlobErrorCode.CONDITION_NOT_MET) || is(e, BlobErrorCode.BLOB_NOT_FOUND));
    }

    private BlobAsyncClient blob(String key, String version) throws ProviderException {
        BlobAsyncClient current = container.getBlobAsyncClient(key);
        if (version.equals(UNVERSIONED)) {
            // Whatever replaces it has an id, and must not be taken for it.
            if (AzureErrors.await(current.getProperties()).getVersionId() != null) {
                throw new ProviderException(Problem.NO_BLOB, "it has been replaced");
            }
            return current;
        }
        try {
            var _ = Instant.parse(version);
        } catch (DateTimeParseException _) {
            throw new ProviderException(Problem.NO_BLOB, "the version is not one of Azure's");
        }
        return current.getVersionClient(version);
    }

    private static boolean is(Throwable failure, BlobErrorCode code) {
        return failure instanceof BlobStorageException refusal && code.equals(refusal.getErrorCode());
    }

    private static BlobImmutabilityPolicy strict(Instant until) {
        return new BlobImmutabilityPolicy()
                .setPolicyMode(BlobImmutabilityPolicyMode.LOCKED)
                .setExpiryTime(until.atOffset(UTC));
    }

    /// It is dated by its last change. A version's creation time is its name's, and so may be far too early.
    private static BlobVersion versionOf(BlobItem blob) {
        String version = blob.getVersionId();
        return version == null
                ? BlobVersion.of(AzureProvider.infoOf(blob), UNVERSIONED, true)
                : BlobVersion.of(
                        AzureProvider.infoOf(blob), version, requireNonNullElse(blob.isCurrentVersion(), false));
    }
}
