package strew.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.time.Duration;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import strew.testbed.Backend;
import strew.testbed.BackendServer;

/// The users of a test's MinIO, with the policies that `docs/providers.md` gives.
public record MinioUsers(BackendServer server) {
    public static String secretOf(String user) {
        return "secret-of-" + user;
    }

    public S3Client rootClient() {
        return client(Backend.ACCESS_KEY, Backend.SECRET_KEY);
    }

    public S3Client client(String accessKey, String secretKey) {
        return S3Client.builder()
                .httpClientBuilder(Apache5HttpClient.builder())
                .endpointOverride(URI.create(server.endpoint()))
                .region(Region.of(Backend.REGION))
                .forcePathStyle(true)
                .overrideConfiguration(options ->
                        options.defaultProfileFile(ProfileFile.aggregator().build()))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(accessKey, secretKey)))
                .build();
    }

    public void addReader(String user, String bucket) throws Exception {
        add(user, bucket, "\"s3:GetObject\"", "\"arn:aws:s3:::@/packs/*\", \"arn:aws:s3:::@/published/*\"");
    }

    public void addWriter(String user, String bucket) throws Exception {
        add(user, bucket, "\"s3:GetObject\", \"s3:PutObject\", \"s3:DeleteObject\"", "\"arn:aws:s3:::@/*\"");
    }

    public void remove(String user) throws Exception {
        call("DELETE", "remove-user?accessKey=" + user, new byte[0]);
    }

    private void add(String user, String bucket, String actions, String resources) throws Exception {
        String policy = """
            {"Version": "2012-10-17", "Statement": [
              {"Effect": "Allow", "Action": [%s], "Resource": [%s]},
              {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::%s"}]}
            """.formatted(actions, resources.replace("@", bucket), bucket);
        add(user, policy);
    }

    public void add(String user, String policy) throws Exception {
        String account = "{\"secretKey\": \"%s\", \"status\": \"enabled\"}".formatted(secretOf(user));
        call("PUT", "add-user?accessKey=" + user, seal(account.getBytes(UTF_8)));
        call("PUT", "add-canned-policy?name=" + user, policy.getBytes(UTF_8));
        call("PUT", "set-user-or-group-policy?isGroup=false&policyName=" + user + "&userOrGroup=" + user, new byte[0]);
    }

    private void call(String method, String target, byte[] body) throws Exception {
        URI url = URI.create(server.endpoint() + "/minio/admin/v3/" + target);
        var request = HttpRequest.newBuilder(url)
                .method(method, BodyPublishers.ofByteArray(body))
                .timeout(Duration.ofMinutes(1));
        AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(AwsCredentialsIdentity.create(Backend.ACCESS_KEY, Backend.SECRET_KEY))
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.fromValue(method))
                                .uri(url)
                                .build())
                        .payload(ContentStreamProvider.fromByteArray(body))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, Backend.REGION))
                .request()
                .forEachHeader((name, values) -> {
                    if (!name.equals("Host")) {
                        request.header(name, values.getFirst());
                    }
                });
        HttpResponse<String> response = AdminApi.HTTP.send(request.build(), BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }

    /// MinIO takes a new secret only under a key made from the administrator's: a salt, a byte for PBKDF2 with AES-GCM,
    /// a nonce, and one final fragment that authenticates the tag of an empty fragment 0.
    private static byte[] seal(byte[] plain) throws GeneralSecurityException {
        byte[] salt = Samples.random(1, 32);
        byte[] nonce = Samples.random(2, 8);
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(Backend.SECRET_KEY.toCharArray(), salt, 8192, 256))
                .getEncoded();
        Cipher last = fragment(key, nonce, 1);
        last.updateAAD(
                Bytes.concat(new byte[] {(byte) 0x80}, fragment(key, nonce, 0).doFinal()));
        return Bytes.concat(salt, new byte[] {2}, nonce, last.doFinal(plain));
    }

    private static Cipher fragment(byte[] key, byte[] nonce, int number) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                Cipher.ENCRYPT_MODE,
                new SecretKeySpec(key, "AES"),
                new GCMParameterSpec(128, Bytes.concat(nonce, new byte[] {(byte) number, 0, 0, 0})));
        return cipher;
    }
}
