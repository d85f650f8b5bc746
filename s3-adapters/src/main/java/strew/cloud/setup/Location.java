package strew.cloud.setup;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudSpec;

/// What a spec shows of where its blobs lie.
///
/// @param service the provider, or the server's host and port
/// @param owner a disk or an account, or null if the spec does not tell
/// @param path the place within the service, ending in a slash
record Location(String service, @Nullable String owner, String path) {
    private static final String DISKS = "file";
    private static final String AWS = "amazonaws.com";
    private static final String GOOGLE = "storage.googleapis.com";

    static Location of(CloudSpec spec) {
        return switch (spec) {
            case CloudSpec.Directory directory -> ofDirectory(directory.path());
            case CloudSpec.Unknown(String name) -> new Location("unknown " + name, null, "/");
            case CloudSpec.S3 s3 ->
                new Location(
                        service(s3.endpoint(), AWS),
                        requireNonNullElse(s3.accessKey(), "default"),
                        s3.bucket() + "/" + s3.prefix());
            case CloudSpec.Gcs gcs ->
                new Location(
                        service(gcs.endpoint(), GOOGLE),
                        requireNonNullElse(gcs.project(), Objects.toString(gcs.credentialsFile(), "default")),
                        gcs.bucket() + "/" + gcs.prefix());
            case CloudSpec.Azure azure ->
                new Location(
                        service(azure.endpoint(), "blob.core.windows.net"),
                        azure.account(),
                        azure.account() + "/" + azure.container() + "/" + azure.prefix());
        };
    }

    Optional<String> sharedWith(Location other) {
        if (!service.equals(other.service)) {
            return Optional.empty();
        }
        boolean sameOwner = owner != null && owner.equals(other.owner);
        if (service.equals(DISKS)) {
            return sameOwner ? Optional.of("the same disk") : Optional.empty();
        }
        return Optional.of(sameOwner ? "the same account" : "the same provider");
    }

    boolean overlaps(Location other) {
        return service.equals(other.service) && (path.startsWith(other.path) || other.path.startsWith(path));
    }

    private static String service(@Nullable String endpoint, String usual) {
        if (endpoint == null) {
            return usual;
        }
        URI url = URI.create(endpoint);
        String host = url.getHost().toLowerCase(Locale.ROOT).replace("localhost", "127.0.0.1");
        if (host.endsWith("." + usual)) {
            return usual;
        }
        return url.getPort() < 0 || url.getPort() == 443 || url.getPort() == 80 ? host : host + ":" + url.getPort();
    }

    private static Location ofDirectory(Path directory) {
        try {
            Path real = directory.toRealPath();
            return new Location(DISKS, Files.getAttribute(real, "unix:dev").toString(), real + "/");
        } catch (IOException _) {
            // Perhaps unmounted: the disk under its mount point says nothing.
            return new Location(DISKS, null, directory.normalize() + "/");
        }
    }

    /// The owner may be an access key.
    @Override
    public String toString() {
        return service + "/" + path;
    }
}
