package strew.gateway.s3;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.checksum.Algorithm;
import strew.gateway.s3.encryption.Encryption;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.payload.DigestingStream;
import strew.gateway.s3.payload.Digests;
import strew.gateway.s3.protocol.Conditions;
import strew.gateway.s3.protocol.S3Limits;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Description;
import strew.store.Draft;
import strew.store.ObjectInfo;
import strew.store.StoredObjects;

/// Copies bytes by reading them and writing them again.
final class Copies {
    private final StoredObjects objects;

    Copies(StoredObjects objects) {
        this.objects = objects;
    }

    /// Writes into the call's bucket. `commit` is given the draft, with its ETag and checksums.
    <T> T rewrite(
            Call call,
            Supplier<InputStream> source,
            long length,
            Encryption.Writing writing,
            Set<Algorithm> kept,
            BiFunction<Draft, Description, T> commit)
            throws IOException {
        call.permit().confirm();
        try (InputStream bytes = source.get()) {
            var content = new DigestingStream(bytes, kept);
            try (Draft draft =
                    objects.write(call.bucket().name(), call.permit().tenant(), writing.encrypt(content), length)) {
                Digests digests = content.finish();
                call.permit().confirm();
                return commit.apply(draft, writing.describe(digests.etag(), digests.attributes(kept)));
            }
        }
    }

    /// Checks that `length` bytes may be copied from a source.
    static void checkSource(S3Request request, ObjectInfo source, long length) {
        if (!Conditions.ofCopySource(request.headers()).checkCopySource(source)) {
            throw S3Error.PRECONDITION_FAILED.because("The copy's source has not changed, as the request required.");
        }
        if (length > S3Limits.BODY_BYTES) {
            throw S3Error.INVALID_REQUEST.because("One request may copy at most 5 GiB. Copy the object in parts.");
        }
    }
}
