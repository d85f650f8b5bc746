package strew.gateway.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.gateway.http.EagerServer;
import strew.gateway.http.HttpServer;
import strew.gateway.http.RawClient;
import strew.gateway.s3.protocol.Domains;
import strew.store.StoreException;
import strew.store.StoredObjects;
import strew.store.Uploads;
import strew.store.engine.Store;

/// What clients hear while the store is slow to commit.
class LongAnswerTest extends Gateway {
    private static final Set<String> COMMITS = Set.of("put", "putPart", "copy", "complete");

    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private volatile Runnable beforeCommit = released::join;
    private HttpServer slow;

    @BeforeEach
    void serveSlowly() throws IOException {
        slow = EagerServer.start(new S3Handler(held(Store.class, store), Signing.ROOT, new Domains(List.of()), null));
        put("source", "content");
    }

    @AfterEach
    void stopServing() {
        released.complete(null);
        slow.close();
    }

    private <T> T held(Class<T> type, T real) {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            if (COMMITS.contains(method.getName())) {
                beforeCommit.run();
            }
            try {
                return switch (method.invoke(real, arguments)) {
                    case StoredObjects objects -> held(StoredObjects.class, objects);
                    case Uploads uploads -> held(Uploads.class, uploads);
                    case null -> null;
                    case Object other -> other;
                };
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static void dawdle() {
        Uninterruptibles.sleepUninterruptibly(EagerServer.SILENCE.multipliedBy(15));
    }

    private RawClient begin(String method, String rest, String body, String... headers) throws IOException {
        Signing request = sign(Signing.ROOT, method, rest, body, headers);
        return new RawClient(slow.address()).send(request.head() + request.body());
    }

    private String createUpload() {
        return s3.createMultipartUpload(request -> request.bucket(bucket).key("k"))
                .uploadId();
    }

    @ParameterizedTest
    @ValueSource(strings = {"aws-cli/2.36.47 md/awscrt", "Boto3/1.40.0 Botocore/1.40.0"})
    void anUploadHearsContinueUntilItsTrueAnswer(String agent) throws IOException {
        try (RawClient client = begin("PUT", "/k", "new", "Expect", "100-continue", "User-Agent", agent)) {
            for (int i = 0; i < 10; i++) {
                assertThat(client.head().status()).isEqualTo(100);
            }
            released.completeExceptionally(new IllegalStateException("injected"));
            RawClient.Reply reply = client.reply();
            while (reply.status() == 100) {
                reply = client.reply();
            }
            assertError(500, "InternalError", reply);
            assertNothingFollows(client);
        }
    }

    @Test
    void otherClientsHearNoContinueThatTheyDidNotAskFor() throws IOException {
        beforeCommit = LongAnswerTest::dawdle;
        try (RawClient go = begin("PUT", "/k", "new", "Expect", "100-continue", "User-Agent", "rclone/v1.60.1");
                RawClient proxied = begin("PUT", "/k", "new", "User-Agent", "aws-cli/2.36.47")) {
            assertThat(go.head().status()).isEqualTo(100);
            assertThat(go.head().status()).isEqualTo(200);
            assertThat(proxied.head().status()).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CopyObjectResult", "CopyPartResult", "CompleteMultipartUploadResult"})
    void aCopyOrCompletionHearsSpacesUntilItsResult(String result) throws IOException {
        String id = createUpload();
        String etag = s3.uploadPart(
                        request -> request.bucket(bucket).key("k").uploadId(id).partNumber(1), body("content"))
                .eTag();
        String[] source = {"x-amz-copy-source", bucket + "/source"};
        String parts = "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>" + etag
                + "</ETag></Part></CompleteMultipartUpload>";
        try (RawClient client = switch (result) {
            case "CopyObjectResult" -> begin("PUT", "/k", "", source);
            case "CopyPartResult" -> begin("PUT", "/k?partNumber=2&uploadId=" + id, "", source);
            default -> begin("POST", "/k?uploadId=" + id, parts);
        }) {
            client.in().mark(1024);
            assertThat(client.head().status()).isEqualTo(200);
            client.in().skipNBytes(100);
            client.in().reset();
            released.complete(null);
            assertThat(client.reply().body()).matches("<\\?xml [^>]*> {5,}<%1$s .*</%1$s>".formatted(result));
            assertNothingFollows(client);
        }
    }

    @Test
    void theSdkUnderstandsLateResultsAndLateErrors() {
        beforeCommit = LongAnswerTest::dawdle;
        try (S3Client sdk = clientOf(slow)) {
            String id = createUpload();
            sdk.putObject(request -> request.bucket(bucket).key("source"), body("other"));
            String etag = sdk.uploadPartCopy(request -> request.sourceBucket(bucket)
                            .sourceKey("source")
                            .destinationBucket(bucket)
                            .destinationKey("k")
                            .uploadId(id)
                            .partNumber(1))
                    .copyPartResult()
                    .eTag();
            CompletedPart part =
                    CompletedPart.builder().partNumber(1).eTag(etag).build();
            Runnable complete = () -> sdk.completeMultipartUpload(
                    request -> request.bucket(bucket).key("k").uploadId(id).multipartUpload(all -> all.parts(part)));

            beforeCommit = () -> {
                dawdle();
                throw new StoreException(StoreException.Reason.UNAVAILABLE, "The clouds are away.");
            };
            assertThatThrownBy(complete::run).isInstanceOf(S3Exception.class).hasMessageContaining("clouds are away");

            beforeCommit = LongAnswerTest::dawdle;
            complete.run();
            assertThat(get("k")).isEqualTo("other");
        }
    }

    /// The connection's next response is the next request's.
    private void assertNothingFollows(RawClient client) throws IOException {
        dawdle();
        assertThat(client.send(sign(Signing.ROOT, "GET", "/source", "").head())
                        .reply()
                        .body())
                .isEqualTo("content");
    }
}
