package strew.cloud.setup;

import java.nio.file.Path;
import strew.cloud.CloudSpec;
import strew.testbed.Backend;

/// Specs for servers on loopback. Their credentials are always explicit.
final class Specs {
    private Specs() {}

    static CloudSpec of(Backend backend, String endpoint, String bucket, String prefix) {
        return of(backend, endpoint, bucket, prefix, null);
    }

    static CloudSpec.Remote of(Backend backend, String endpoint, String bucket, String prefix, Path caFile) {
        return switch (backend) {
            case MINIO, SEAWEEDFS ->
                new CloudSpec.S3(
                        bucket, prefix, endpoint, Backend.REGION, Backend.ACCESS_KEY, Backend.SECRET_KEY, caFile);
            case FAKE_GCS -> new CloudSpec.Gcs(bucket, prefix, endpoint, null, null, true, caFile);
            case AZURITE ->
                new CloudSpec.Azure(Backend.ACCOUNT, bucket, prefix, endpoint, Backend.ACCOUNT_KEY, null, caFile);
        };
    }
}
