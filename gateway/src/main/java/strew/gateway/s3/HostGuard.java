package strew.gateway.s3;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.gateway.s3.access.Authorizer;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.Domains;
import strew.gateway.s3.protocol.Router;
import strew.gateway.s3.protocol.S3Request;
import strew.store.Bucket;
import strew.store.Buckets;
import strew.store.StoreException;

/// Refuses a virtual-hosted request whose host name is under no `--domain`. Read as path-style, it would reach the
/// bucket that its key begins with.
///
/// Such a request looks just like one in the path style to a server of that name. Where it could be either, it is
/// refused: a wrong refusal says how to fix it, but a wrong guess would overwrite another bucket's object.
final class HostGuard {
    /// The errors that such a request gets: its key is read as a bucket, or its version 2 signature is checked without
    /// one.
    private static final Set<S3Error> SYMPTOMS =
            Set.of(S3Error.NO_SUCH_BUCKET, S3Error.INVALID_BUCKET_NAME, S3Error.SIGNATURE_DOES_NOT_MATCH);

    private final Buckets buckets;
    private final Authorizer authorizer;

    HostGuard(Buckets buckets, Authorizer authorizer) {
        this.buckets = buckets;
        this.authorizer = authorizer;
    }

    /// Uses only the request, so a refusal reveals nothing to an anonymous caller.
    static void checkForm(S3Request request) {
        List<Domains.Split> splits = request.unknownHost();
        for (Domains.Split split : splits) {
            // S3's own names have this form, and a server's seldom do.
            if ((split.domain() + ".").startsWith("s3.")) {
                throw refusal(split);
            }
        }
        if (!splits.isEmpty() && Router.lacksBucket(request)) {
            throw refusal(splits.getFirst());
        }
    }

    /// Refuses if the host name begins with a bucket that exists, or that the request would create.
    void checkBuckets(S3Request request, @Nullable Caller caller) {
        for (Domains.Split split : request.unknownHost()) {
            String inPath = Iterables.get(Splitter.on('/').split(request.path()), 1);
            Boolean counts = S3Errors.unless(
                    StoreException.Reason.NO_SUCH_BUCKET, () -> counts(buckets.get(split.bucket()), caller));
            // Through this host name, its creator could not reach such a bucket afterwards, not even to delete it.
            boolean creates = caller != null && request.method().equals("PUT") && inPath.equals(split.bucket());
            if (creates || Boolean.TRUE.equals(counts)) {
                throw refusal(split);
            }
        }
    }

    /// A refusal must not tell an anonymous caller that a private bucket exists.
    private boolean counts(Bucket inHost, @Nullable Caller caller) {
        return caller != null || authorizer.isPublic(inHost);
    }

    /// Adds advice to a failure that such a request may have caused. It is the same whatever buckets there are.
    static S3Exception explain(S3Exception failure, @Nullable S3Request request) {
        if (request == null || request.unknownHost().isEmpty()) {
            return failure;
        }
        boolean mayBeAnUpload = request.method().equals("PUT")
                && request.path().lastIndexOf('/') == 0
                && request.parameters().isEmpty()
                && failure.error().status() == 400;
        if (!mayBeAnUpload && !SYMPTOMS.contains(failure.error())) {
            return failure;
        }
        return failure.error()
                .because("%s If the bucket is in the host name, the server needs --domain %s."
                        .formatted(
                                failure.getMessage(),
                                request.unknownHost().getFirst().domain()));
    }

    private static S3Exception refusal(Domains.Split host) {
        return S3Error.INVALID_REQUEST.because(
                ("The host name %1$s.%2$s is under no --domain of this server, and seems to begin with a bucket."
                                + " If it does, start the server with --domain %2$s, or set the client to path-style"
                                + " addressing. If it is the server's own name, start the server with --domain %1$s.%2$s.")
                        .formatted(host.bucket(), host.domain()));
    }
}
