package strew.gateway.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudSpec;
import strew.cloud.s3.SourceBucket;
import strew.gateway.admin.api.JobRequest;
import strew.gateway.imports.ImportReport;
import strew.gateway.imports.Importer;
import strew.store.StoreException;
import strew.store.engine.Store;

/// Connects to an import's source, and runs it.
record ImportJob(Store store, JobRequest.Import request, Job job) {
    ImportReport run() throws IOException {
        try {
            try {
                return runIn(request.region());
            } catch (SourceBucket.Failure e) {
                if (e.region() == null || e.region().equals(requireNonNullElse(request.region(), "us-east-1"))) {
                    throw e;
                }
                return runIn(e.region());
            }
        } catch (SourceBucket.Failure e) {
            String advice = switch (e.status()) {
                case 0 -> " Check --endpoint, as the gateway reaches it.";
                case 401, 403 -> " Check the AWS variables, which must hold the source's credentials.";
                default -> "";
            };
            throw StoreException.refused("Bucket %s cannot be listed: %s.%s", request.bucket(), e.getMessage(), advice);
        }
    }

    private ImportReport runIn(@Nullable String region) throws IOException {
        JobRequest.Import.Credentials keys = requireNonNull(request.credentials());
        CloudSpec.S3 spec;
        try {
            spec = new CloudSpec.S3(
                    request.bucket(),
                    "",
                    request.endpoint(),
                    region,
                    keys.accessKey(),
                    keys.secretKey(),
                    request.caFile() == null ? null : Path.of(request.caFile()));
        } catch (IllegalArgumentException e) {
            throw StoreException.refused("The source is wrong: %s.", e.getMessage());
        }
        try (var source = new SourceBucket(spec, keys.sessionToken())) {
            var order = new Importer.Order(
                    request.endpoint() + "/" + request.bucket(),
                    requireNonNullElse(request.prefix(), ""),
                    request.target(),
                    request.ignoreEtags());
            return new Importer(store, source, order, note -> job.add(Job.NOTES, note), job.progress()).run();
        }
    }
}
