package strew.cloud.gcs;

import com.google.api.client.util.DateTime;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.Bucket;
import com.google.api.services.storage.model.Objects;
import com.google.api.services.storage.model.StorageObject;
import com.google.common.hash.HashCode;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobVersion;
import strew.cloud.CloudVersions;
import strew.cloud.VersionPage;
import strew.cloud.remote.ByteRange;
import strew.cloud.remote.Download;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;
import strew.cloud.remote.ProviderVersions;

/// A Cloud Storage bucket's generations, and object retention in the mode `Locked`.
final class GcsVersions implements ProviderVersions {
    private static final String STRICT = "Locked";

    private final GcsProvider provider;
    private final Storage storage;
    private final Storage locking;
    private final String bucket;

    /// @param locking signs in with the wider scope that setting a lock needs
    GcsVersions(GcsProvider provider, Storage storage, Storage locking, String bucket) {
        this.provider = provider;
        this.storage = storage;
        this.locking = locking;
        this.bucket = bucket;
    }

    @Override
    public CloudVersions.Stored put(String key, BlobContent content, HashCode md5, Instant until) throws IOException {
        StorageObject stored = provider.upload(locking, retained(until).setName(key), content, md5);
        requireLock(stored, until);
        return new CloudVersions.Stored(stored.getGeneration().toString(), stored.getCrc32c());
    }

    @Override
    public void lock(String key, String version, Instant until) throws IOException {
        long generation = generationOf(version);
        Storage.Objects.Patch patch =
                locking.objects().patch(bucket, key, retained(until)).setGeneration(generation);
        patch.setDisableGZipContent(true);
        requireLock(provider.onBlob(key, generation, patch::execute), until);
    }

    @Override
    public Optional<Instant> lockedUntil(String key, String version) throws IOException {
        long generation = generationOf(version);
        return lockOf(provider.onBlob(
                key, generation, storage.objects().get(bucket, key).setGeneration(generation)::execute));
    }

    @Override
    public Download get(String key, String version, @Nullable ByteRange range) throws IOException {
        return provider.download(key, generationOf(version), range);
    }

    @Override
    public VersionPage list(String prefix, @Nullable String token, int maxVersions) throws IOException {
        Objects page = provider.page(prefix, token, maxVersions, true);
        return new VersionPage(
                GcsProvider.itemsOf(page).map(GcsVersions::versionOf).toList(), page.getNextPageToken());
    }

    @Override
    public void delete(String key, String version) throws IOException {
        long generation = generationOf(version);
        provider.onBlob(
                        key,
                        generation,
                        storage.objects().delete(bucket, key).setGeneration(generation)::executeUnparsed)
                .ignore();
    }

    @Override
    public Optional<String> whyNoLocks() throws IOException {
        Bucket settings = GcsErrors.call(storage.buckets().get(bucket)::execute);
        if (settings == null || !"storage#bucket".equals(settings.getKind())) {
            throw ProviderException.notFromProvider();
        }
        if (settings.getObjectRetention() == null
                || !"Enabled".equals(settings.getObjectRetention().getMode())) {
            return Optional.of("the bucket has no object retention: turn it on in Google's console, or make a new"
                    + " bucket with --enable-per-object-retention");
        }
        return GcsSettings.isVersioned(settings)
                ? Optional.empty()
                : Optional.of("the bucket has no versioning, so a locked blob could not be repaired: turn it on");
    }

    private static StorageObject retained(Instant until) {
        return new StorageObject()
                .setRetention(new StorageObject.Retention()
                        .setMode(STRICT)
                        .setRetainUntilTime(new DateTime(until.toEpochMilli(), 0)));
    }

    private static void requireLock(@Nullable StorageObject blob, Instant until) throws ProviderException {
        if (lockOf(blob).filter(end -> !end.isBefore(until)).isEmpty()) {
            throw ProviderException.ignoredLock();
        }
    }

    private static Optional<Instant> lockOf(@Nullable StorageObject blob) throws ProviderException {
        if (blob == null || blob.getGeneration() == null) {
            throw ProviderException.notFromProvider();
        }
        return Optional.ofNullable(blob.getRetention())
                .filter(lock -> STRICT.equals(lock.getMode()))
                .map(StorageObject.Retention::getRetainUntilTime)
                .map(end -> Instant.ofEpochMilli(end.getValue()));
    }

    /// Generation 0 would mean the latest.
    private static long generationOf(String version) throws ProviderException {
        Long generation = Longs.tryParse(version);
        if (generation == null || generation <= 0) {
            throw new ProviderException(Problem.NO_BLOB, "the version is not one of Google's");
        }
        return generation;
    }

    private static BlobVersion versionOf(StorageObject blob) {
        BlobInfo info = GcsProvider.infoOf(blob);
        return BlobVersion.of(info, blob.getGeneration().toString(), blob.getTimeDeleted() == null);
    }
}
