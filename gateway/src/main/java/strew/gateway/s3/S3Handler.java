package strew.gateway.s3;

import java.io.IOException;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.gateway.http.BadRequestException;
import strew.gateway.http.Exchange;
import strew.gateway.http.Handler;
import strew.gateway.s3.access.Authorizer;
import strew.gateway.s3.auth.Authenticator;
import strew.gateway.s3.auth.Caller;
import strew.gateway.s3.auth.Credentials;
import strew.gateway.s3.call.Call;
import strew.gateway.s3.call.Documents;
import strew.gateway.s3.call.Targets;
import strew.gateway.s3.error.S3Error;
import strew.gateway.s3.error.S3Errors;
import strew.gateway.s3.error.S3Exception;
import strew.gateway.s3.protocol.Ceilings;
import strew.gateway.s3.protocol.Domains;
import strew.gateway.s3.protocol.ObjectName;
import strew.gateway.s3.protocol.Operation;
import strew.gateway.s3.protocol.PushProtocol;
import strew.gateway.s3.protocol.Router;
import strew.gateway.s3.protocol.S3Request;
import strew.gateway.s3.push.ProofSessions;
import strew.gateway.s3.settings.Cors;
import strew.gateway.s3.settings.Settings;
import strew.gateway.s3.xml.XmlWriter;
import strew.keyservice.enclave.Expectation;
import strew.store.Actor;
import strew.store.RequestStart;
import strew.store.StoreException;
import strew.store.engine.Store;

/// Serves the S3 API from a store.
public final class S3Handler implements Handler {
    private static final Logger log = LoggerFactory.getLogger(S3Handler.class);

    private final Domains domains;
    private final Authenticator authenticator;
    private final Authorizer authorizer;
    private final AuditedChanges audited;
    private final HostGuard hosts;
    private final Cors cors;
    private final BucketOperations buckets;
    private final Settings settings;
    private final ListOperations listings;
    private final ReadOperations reads;
    private final AttributeOperations attributes;
    private final WriteOperations writes;
    private final FormOperations forms;
    private final DeleteOperations deletes;
    private final MultipartOperations multipart;
    private final PushOperations pushes;

    /// Accepts proofs of ownership from enclaves that meet `proofs`. With null, accepts none.
    public S3Handler(Store store, Credentials root, Domains domains, @Nullable Expectation proofs) {
        this(store, root, domains, proofs, Ceilings.DEFAULT);
    }

    /// The same, with an administrator's own ceilings.
    public S3Handler(Store store, Credentials root, Domains domains, @Nullable Expectation proofs, Ceilings ceilings) {
        var documents = new Documents();
        var targets = new Targets(store.objects());
        var copies = new Copies(store.objects());
        var expirations = new Expirations(store.buckets());
        this.domains = domains;
        this.authenticator = new Authenticator(
                root.accessKey(), root.secretKey(), store.admin().users()::findSigner, Clock.systemUTC(), ceilings);
        this.authorizer = new Authorizer(store, ceilings);
        this.audited = new AuditedChanges(store);
        this.hosts = new HostGuard(store.buckets(), authorizer);
        this.cors = new Cors(store.buckets());
        this.buckets = new BucketOperations(store.buckets(), documents);
        this.settings = new Settings(store.buckets(), targets, documents);
        this.listings = new ListOperations(store.objects(), store.uploads());
        this.reads = new ReadOperations(targets, expirations);
        this.attributes = new AttributeOperations(targets);
        this.writes = new WriteOperations(store.objects(), targets, copies, expirations);
        this.forms = new FormOperations(authenticator, authorizer, writes);
        this.deletes = new DeleteOperations(store.objects(), documents);
        this.multipart = new MultipartOperations(store, targets, documents, copies, writes);
        this.pushes = new PushOperations(
                store, targets, writes, new ProofSessions(proofs, store.admin().users(), Clock.systemUTC()));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        RequestStart.run(() -> {
            serve(exchange);
            return true;
        });
    }

    private void serve(Exchange exchange) throws IOException {
        S3Request request = null;
        Caller caller = null;
        Map<String, String> always = Map.of();
        try {
            request = new S3Request(exchange.method(), exchange.target(), exchange.headers(), domains);
            HostGuard.checkForm(request);
            always = request.has(PushProtocol.PARAMETER)
                    ? Map.of(PushProtocol.HEADER, PushProtocol.VERSION)
                    : cors.headersFor(request);
            always.forEach(exchange.responseHeaders()::set);
            // A preflight is not authenticated: a browser sends it to a URL that was presigned for another method.
            caller = request.method().equals("OPTIONS")
                    ? null
                    : authenticator.authenticate(request, exchange::setCaller);
            hosts.checkBuckets(request, caller);
            Operation operation = Router.route(request);
            exchange.setOperation(operation.label());
            switch (operation) {
                case Operation.Preflight _ -> Cors.preflight(exchange, request, always);
                case Operation.PostObject(String bucket) -> forms.post(exchange, request, bucket);
                case Operation.Authorised authorised -> {
                    var call = new Call(exchange, request, authorizer.authorize(exchange, request, caller, authorised));
                    Actor.as(call.actor(), () -> {
                        audited.run(authorised, call, () -> dispatch(authorised, call));
                        return null;
                    });
                }
            }
        } catch (S3Exception e) {
            fail(exchange, logged(exchange, HostGuard.explain(e, request), e), always);
        } catch (StoreException e) {
            S3Exception failure = S3Errors.of(e, caller != null && caller.isRoot());
            fail(exchange, logged(exchange, HostGuard.explain(failure, request), e), always);
        } catch (BadRequestException e) {
            fail(exchange, S3Errors.of(e), always);
        } catch (IOException | RuntimeException e) {
            if (e instanceof IOException && exchange.started()) {
                throw e; // The client went away.
            }
            log.error("{} failed", exchange.operation(), e);
            fail(exchange, S3Error.INTERNAL_ERROR.because("The server failed. Its log has this request's id."), always);
        }
    }

    @Override
    public void reject(Exchange exchange, BadRequestException problem) throws IOException {
        fail(exchange, S3Errors.of(problem), Map.of());
    }

    /// Answers in place of a handler, while there is no store.
    public static void respondUnavailable(Exchange exchange) throws IOException {
        fail(
                exchange,
                S3Error.SERVICE_UNAVAILABLE.because("This gateway is not serving. Its log gives the cause."),
                Map.of("Retry-After", "1"));
    }

    private void dispatch(Operation.Authorised operation, Call call) throws IOException {
        switch (operation) {
            case Operation.ListBuckets _ -> buckets.list(call);
            case Operation.CreateBucket(String bucket) -> buckets.create(call, bucket);
            case Operation.HeadBucket _ -> buckets.head(call);
            case Operation.DeleteBucket(String bucket) -> buckets.delete(call, bucket);
            case Operation.OnBucketSetting setting -> settings.serve(call, setting);
            case Operation.OnObjectSetting setting -> settings.serve(call, setting);
            case Operation.ListObjectVersions(String bucket) -> listings.versions(call, bucket);
            case Operation.ListObjects(String bucket) -> listings.objects(call, bucket);
            case Operation.ListObjectsV2(String bucket) -> listings.objectsV2(call, bucket);
            case Operation.ListMultipartUploads(String bucket) -> listings.uploads(call, bucket);
            case Operation.ListParts list -> listings.parts(call, list);
            case Operation.GetObject get -> reads.get(call, get);
            case Operation.HeadObject head -> reads.head(call, head);
            case Operation.GetObjectAttributes(ObjectName name) -> attributes.get(call, name);
            case Operation.PutObject(ObjectName name) -> writes.put(call, name);
            case Operation.CopyObject copy -> writes.copy(call, copy);
            case Operation.DeleteObject(ObjectName name) -> deletes.one(call, name);
            case Operation.DeleteObjects(String bucket) -> deletes.batch(call, bucket);
            case Operation.CreateMultipartUpload(ObjectName name) -> multipart.create(call, name);
            case Operation.UploadPart part -> multipart.uploadPart(call, part);
            case Operation.UploadPartCopy part -> multipart.copyPart(call, part);
            case Operation.CompleteMultipartUpload complete -> multipart.complete(call, complete);
            case Operation.Push push -> pushes.serve(call, push);
            case Operation.AbortMultipartUpload abort -> multipart.abort(call, abort);
        }
    }

    private static void fail(Exchange exchange, S3Exception failure, Map<String, String> always) throws IOException {
        if (exchange.started()) {
            // Dropping the connection is the only signal left.
            throw new IOException(failure.getMessage(), failure);
        }
        exchange.setRefusal(failure.error().code() + ": " + failure.getMessage());
        exchange.responseHeaders().clear();
        always.forEach(exchange.responseHeaders()::set);
        failure.headers().forEach(exchange.responseHeaders()::set);
        XmlWriter.respondPlain(
                exchange,
                failure.error().status(),
                "Error",
                xml -> xml.element("Code", failure.error().code())
                        .label("Message", failure.getMessage())
                        .element("RequestId", exchange.id()));
    }

    /// Logs what is the server's fault.
    private static S3Exception logged(Exchange exchange, S3Exception failure, Exception cause) {
        if (failure.error().status() >= 500 && failure.error() != S3Error.NOT_IMPLEMENTED) {
            log.warn("{} failed: {}", exchange.operation(), cause.getMessage());
        }
        return failure;
    }
}
