package strew.cloud.s3;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.hash.HashCode;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteMarkerEntry;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectLockConfigurationResponse;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ObjectLockConfiguration;
import software.amazon.awssdk.services.s3.model.ObjectLockEnabled;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectLockRetention;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import strew.cloud.BlobContent;
import strew.cloud.BlobVersion;
import strew.cloud.CloudVersions;
import strew.cloud.VersionPage;
import strew.cloud.remote.ByteRange;
import strew.cloud.remote.Download;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;
import strew.cloud.remote.ProviderVersions;

/// An S3 bucket's versions, and Object Lock in compliance mode.
final class S3Versions implements ProviderVersions {
    /// S3's id for a blob that was written while versioning was off.
    private static final String UNVERSIONED = "null";

    private static final Pattern SEAWEED_ID = Pattern.compile("[0-7][0-9a-f]{31}");

    private static final int NOT_IMPLEMENTED = 501;
    private static final String NO_OBJECT_LOCK =
            "the bucket has no Object Lock: turn it on (AWS, Backblaze B2), or make"
                    + " a new bucket with it (Wasabi, MinIO and most others)";

    private final S3Provider provider;
    private final S3Client client;
    private final String bucket;

    S3Versions(S3Provider provider, S3Client client, String bucket) {
        this.provider = provider;
        this.client = client;
        this.bucket = bucket;
    }

    @Override
    public CloudVersions.Stored put(String key, BlobContent content, HashCode md5, Instant until) throws IOException {
        PutObjectResponse stored = provider.upload(
                key,
                content,
                md5,
                put -> put.objectLockMode(ObjectLockMode.COMPLIANCE).objectLockRetainUntilDate(until));
        if (idOf(stored.versionId()).equals(UNVERSIONED)) {
            throw ProviderException.ignoredLock();
        }
        return new CloudVersions.Stored(stored.versionId(), S3Listing.checksumOf(stored.eTag()));
    }

    @Override
    public void lock(String key, String version, Instant until) throws IOException {
        S3Errors.call(() -> client.putObjectRetention(put -> put.bucket(bucket)
                .key(key)
                .versionId(version)
                .retention(lock -> lock.mode(ObjectLockRetentionMode.COMPLIANCE).retainUntilDate(until))
                // The SDK always sends a CRC32 here, but older servers require an MD5.
                .overrideConfiguration(sdk -> sdk.addPlugin(LegacyMd5Plugin.create()))));
    }

    @Override
    public Optional<Instant> lockedUntil(String key, String version) throws IOException {
        try {
            return Optional.ofNullable(client.getObjectRetention(
                                    get -> get.bucket(bucket).key(key).versionId(version))
                            .retention())
                    .filter(lock -> lock.mode() == ObjectLockRetentionMode.COMPLIANCE)
                    .map(ObjectLockRetention::retainUntilDate);
        } catch (AwsServiceException e) {
            if (S3Errors.isUnset(e)) {
                return Optional.empty();
            }
            throw S3Errors.explain(e);
        }
    }

    @Override
    public Download get(String key, String version, @Nullable ByteRange range) throws IOException {
        return provider.download(key, version, range);
    }

    /// A token is the last version's id, a space, and its key.
    @Override
    public VersionPage list(String prefix, @Nullable String token, int maxVersions) throws IOException {
        ListObjectVersionsRequest.Builder request = ListObjectVersionsRequest.builder()
                .bucket(bucket)
                .prefix(prefix)
                .encodingType(EncodingType.URL)
                .maxKeys(maxVersions);
        if (token != null) {
            int space = token.indexOf(' ');
            request.versionIdMarker(Strings.emptyToNull(token.substring(0, space)))
                    .keyMarker(token.substring(space + 1));
        }
        ListObjectVersionsResponse page;
        try {
            page = client.listObjectVersions(request.build());
        } catch (AwsServiceException e) {
            throw e.statusCode() == NOT_IMPLEMENTED
                    ? new ProviderException(Problem.NO_VERSIONS, "")
                    : S3Errors.explain(e);
        }
        if (page.isTruncated() == null) {
            throw ProviderException.notFromProvider();
        }
        String server = page.sdkHttpResponse().firstMatchingHeader("Server").orElse("");
        // The SDK parts the markers from the versions.
        List<BlobVersion> versions = Stream.concat(
                        page.versions().stream().map(version -> versionOf(version, server)),
                        page.deleteMarkers().stream().map(S3Versions::markerOf))
                .sorted(comparing(BlobVersion::name)
                        .thenComparing(comparing(BlobVersion::created).reversed()))
                .toList();
        if (!page.isTruncated()) {
            return new VersionPage(versions, null);
        }
        if (Strings.isNullOrEmpty(page.nextKeyMarker())) {
            throw new ProviderException(Problem.BROKEN_ANSWER, "the listing is cut short with no way to go on");
        }
        return new VersionPage(versions, Strings.nullToEmpty(page.nextVersionIdMarker()) + " " + page.nextKeyMarker());
    }

    @Override
    public void delete(String key, String version) throws IOException {
        S3Errors.call(() ->
                client.deleteObject(delete -> delete.bucket(bucket).key(key).versionId(version)));
    }

    @Override
    public Optional<String> whyNoLocks() throws IOException {
        try {
            GetObjectLockConfigurationResponse answer = client.getObjectLockConfiguration(get -> get.bucket(bucket));
            ObjectLockConfiguration settings = answer.objectLockConfiguration();
            if (settings != null && settings.objectLockEnabled() == ObjectLockEnabled.ENABLED) {
                return Optional.empty();
            }
            // The SDK reads any well-formed page as empty settings.
            if (S3Errors.headersOf(answer.sdkHttpResponse()).get(S3Provider.REQUEST_ID) == null) {
                throw ProviderException.notFromProvider();
            }
            return Optional.of(NO_OBJECT_LOCK);
        } catch (AwsServiceException e) {
            if (S3Errors.isUnset(e)) {
                return Optional.of(NO_OBJECT_LOCK);
            }
            if (e.statusCode() == NOT_IMPLEMENTED) {
                return Optional.of("this provider has no Object Lock: AWS, Backblaze B2, Wasabi and MinIO have it");
            }
            throw S3Errors.explain(e);
        }
    }

    private static BlobVersion versionOf(ObjectVersion version, String server) {
        return new BlobVersion(
                version.key(),
                idOf(version.versionId()),
                requireNonNullElse(version.size(), 0L),
                server.startsWith("SeaweedFS") ? createdOnSeaweedFs(version) : version.lastModified(),
                version.eTag() == null ? null : S3Listing.checksumOf(version.eTag()),
                false,
                requireNonNullElse(version.isLatest(), false),
                S3Settings.isArchive(version.storageClassAsString()));
    }

    /// SeaweedFS dates a version anew when its lock is extended, which would hide it from a rescue. Its id keeps the
    /// time of the upload: nanoseconds in 16 hex digits, which newer releases count down from the largest long.
    private static Instant createdOnSeaweedFs(ObjectVersion version) {
        String id = idOf(version.versionId());
        if (!SEAWEED_ID.matcher(id).matches()) {
            return version.lastModified();
        }
        long stamp = Long.parseLong(id, 0, 16, 16);
        return Instant.EPOCH.plusNanos(Math.min(stamp, Long.MAX_VALUE - stamp)).truncatedTo(ChronoUnit.MILLIS);
    }

    private static BlobVersion markerOf(DeleteMarkerEntry marker) {
        boolean latest = requireNonNullElse(marker.isLatest(), false);
        return new BlobVersion(
                marker.key(), idOf(marker.versionId()), 0, marker.lastModified(), null, true, latest, false);
    }

    private static String idOf(@Nullable String version) {
        return version == null || version.isEmpty() ? UNVERSIONED : version;
    }
}
