package strew.cloud.remote;

import com.google.common.base.Strings;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.BlobContent;
import strew.cloud.BlobInfo;
import strew.cloud.BlobNames;
import strew.cloud.BlobPage;
import strew.cloud.Cloud;
import strew.cloud.CloudException;
import strew.cloud.CloudVersions;
import strew.cloud.Finding;
import strew.cloud.ProviderTime;

/// The blobs under one prefix of a [Provider]'s bucket. Each call is tried once, with no time limit.
public final class RemoteCloud implements Cloud {
    public static final int PAGE_BLOBS = 1000;

    interface Request<T> {
        T send() throws IOException;
    }

    private final Provider provider;
    private final String place;
    private final String keyPrefix;
    private final int pageBlobs;
    private final CloudVersions versions;

    public RemoteCloud(Provider provider, String place, String keyPrefix, int pageBlobs) {
        this.provider = provider;
        this.place = place;
        this.keyPrefix = keyPrefix;
        this.pageBlobs = pageBlobs;
        this.versions = new RemoteVersions(this, provider.versions(), pageBlobs);
    }

    @Override
    public String put(String name, BlobContent content) throws CloudException {
        String key = keyOf(name);
        return send("write " + name, () -> provider.put(key, content, md5(content)));
    }

    @Override
    public byte[] get(String name, long offset, int length) throws CloudException {
        String key = keyOf(name);
        ByteRange range = new ByteRange(offset, length);
        return send("read " + name, () -> {
            try (Download download = provider.get(key, range)) {
                return download.read(range);
            }
        });
    }

    @Override
    public byte[] getWhole(String name, int maxLength) throws CloudException {
        String key = keyOf(name);
        return send("read " + name, () -> {
            try (Download download = provider.get(key, null)) {
                return download.readWhole(maxLength);
            }
        });
    }

    @Override
    public BlobPage list(String prefix, @Nullable String token) throws CloudException {
        String start = startOf(prefix);
        return send("list " + prefix + "*", () -> {
            BlobPage page = provider.list(start, token, pageBlobs);
            requireAdvance(token, page.nextToken());
            List<BlobInfo> ours = page.blobs().stream()
                    .filter(blob -> blob.name().startsWith(start))
                    .map(blob -> new BlobInfo(
                            nameOf(blob.name()), blob.length(), blob.modified(), blob.checksum(), blob.archived()))
                    .filter(blob -> BlobNames.isValid(blob.name()))
                    .toList();
            return new BlobPage(ours, Strings.emptyToNull(page.nextToken()));
        });
    }

    @Override
    public BlobPage listAfter(String prefix, String after, @Nullable String token) throws CloudException {
        return list(prefix, token == null && after.startsWith(prefix) ? provider.tokenAfter(startOf(after)) : token);
    }

    @Override
    public void delete(String name) throws CloudException {
        String key = keyOf(name);
        try {
            send("delete " + name, () -> {
                provider.delete(key);
                return key;
            });
        } catch (CloudException e) {
            if (e.kind() != CloudException.Kind.NOT_FOUND) {
                throw e;
            }
        }
    }

    @Override
    public CloudVersions versions() {
        return versions;
    }

    @Override
    public Optional<ProviderTime> providerTime() {
        return provider.time();
    }

    /// What the bucket's settings will do to our blobs. `probe` names one that was just written.
    ///
    /// @param locked whether the cloud has `lock`
    public List<Finding> inspect(String probe, boolean locked) {
        BucketReport report = new BucketReport(keyPrefix, locked);
        provider.inspect(keyOf(probe), report);
        return report.findings();
    }

    @Override
    public void close() {
        provider.close();
    }

    String keyOf(String name) {
        return keyPrefix + BlobNames.check(name);
    }

    String startOf(String prefix) {
        return keyPrefix + BlobNames.checkPrefix(prefix);
    }

    String nameOf(String key) {
        return key.substring(keyPrefix.length());
    }

    static void requireAdvance(@Nullable String token, @Nullable String next) throws ProviderException {
        if (token != null && token.equals(next)) {
            throw new ProviderException(Problem.BROKEN_ANSWER, "the listing does not advance");
        }
    }

    <T> T send(String action, Request<T> request) throws CloudException {
        try {
            return request.send();
        } catch (IOException | RuntimeException e) {
            // The SDKs report bad connections and unparsable answers with all kinds of unchecked exceptions.
            throw ProviderException.of(e).toCloudException(action, place);
        }
    }

    @SuppressWarnings("deprecation") // MD5 is the one upload check that every provider makes. It guards no secret.
    static HashCode md5(BlobContent content) {
        Hasher hasher = Hashing.md5().newHasher();
        content.pieces().forEach(hasher::putBytes);
        return hasher.hash();
    }
}
