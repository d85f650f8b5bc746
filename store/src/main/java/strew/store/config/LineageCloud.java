package strew.store.config;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.ProviderTime;
import strew.cloud.VersionPage;

/// Maps the usual names of blobs to a [Lineage]'s. A listing covers one kind of blob, so its prefix must name the kind.
record LineageCloud(Cloud place, Lineage lineage) implements Cloud {
    private String mapped(String name) {
        return lineage.mapped(name);
    }

    @Override
    public @Nullable String put(String name, BlobContent content) throws CloudException {
        return place.put(mapped(name), content);
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        return place.get(mapped(name), offset, length);
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        return place.getWhole(mapped(name), maxLength);
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        return unmapped(prefix, place.list(mapped(prefix), token));
    }

    @Override
    public BlobPage listAfter(String prefix, String after, @Nullable String token) throws CloudException {
        return unmapped(prefix, place.listAfter(mapped(prefix), mapped(after), token));
    }

    private BlobPage unmapped(String prefix, BlobPage page) {
        return new BlobPage(
                Lists.transform(
                        page.blobs(),
                        blob -> new BlobInfo(
                                lineage.unmapped(prefix, blob.name()),
                                blob.length(),
                                blob.modified(),
                                blob.checksum(),
                                blob.archived())),
                page.nextToken());
    }

    @Override
    public void delete(String name) throws CloudException {
        place.delete(mapped(name));
    }

    @Override
    public void deleteUnfinished(Duration age) throws CloudException {
        place.deleteUnfinished(age);
    }

    @Override
    public long free() throws CloudException {
        return place.free();
    }

    @Override
    public Cloud urgent() {
        return new LineageCloud(place.urgent(), lineage);
    }

    @Override
    public long bytesMoved() {
        return place.bytesMoved();
    }

    @Override
    public Optional<ProviderTime> providerTime() {
        return place.providerTime();
    }

    @Override
    public CloudVersions versions() {
        return new Versions(place.versions());
    }

    @Override
    public void close() {
        place.close();
    }

    private final class Versions implements CloudVersions {
        private final CloudVersions all;

        Versions(CloudVersions all) {
            this.all = all;
        }

        @Override
        public Stored put(String name, BlobContent content, Instant until) throws CloudException {
            return all.put(mapped(name), content, until);
        }

        @Override
        public void extend(String name, String version, Instant until) throws CloudException {
            all.extend(mapped(name), version, until);
        }

        @Override
        public Optional<Instant> lockedUntil(String name, String version) throws CloudException {
            return all.lockedUntil(mapped(name), version);
        }

        @Override
        public byte[] get(String name, String version, long offset, int length) throws CloudException {
            return all.get(mapped(name), version, offset, length);
        }

        @Override
        public byte[] getWhole(String name, String version, int maxLength) throws CloudException {
            return all.getWhole(mapped(name), version, maxLength);
        }

        @Override
        public VersionPage list(String prefix, @Nullable String token) throws CloudException {
            VersionPage page = all.list(mapped(prefix), token);
            return new VersionPage(
                    Lists.transform(page.versions(), each -> each.withName(lineage.unmapped(prefix, each.name()))),
                    page.nextToken());
        }

        @Override
        public void delete(String name, String version) throws CloudException {
            all.delete(mapped(name), version);
        }

        @Override
        public Optional<String> whyNoLocks() throws CloudException {
            return all.whyNoLocks();
        }
    }
}
