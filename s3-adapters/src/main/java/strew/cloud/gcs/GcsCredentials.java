package strew.cloud.gcs;

import static strew.cloud.CloudException.Kind.REFUSED;

import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.apache.v2.ApacheHttpTransport;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.http.impl.NoConnectionReuseStrategy;
import strew.cloud.CloudException;
import strew.cloud.CloudSpec;
import strew.cloud.net.Network;
import strew.cloud.remote.Problem;
import strew.cloud.remote.ProviderException;

/// Signs requests with a service account's key file, with Google's default credentials, or not at all.
final class GcsCredentials {
    private GcsCredentials() {}

    static HttpRequestInitializer of(CloudSpec.Gcs spec, Network network, String scope) throws CloudException {
        if (spec.anonymous()) {
            return _ -> {};
        }
        // Google's library keeps its default credentials for good, so this is never closed, and keeps no connection.
        HttpTransport transport = new ApacheHttpTransport(GcsHttp.builder(network)
                .setConnectionReuseStrategy(NoConnectionReuseStrategy.INSTANCE)
                .build());
        Path file = spec.credentialsFile();
        // The search for default credentials may use the network, so it is put off until the first call, which has a
        // time limit.
        Supplier<HttpRequestInitializer> signer = file == null
                ? Suppliers.memoize(() -> search(transport, scope))
                : Suppliers.ofInstance(signer(read(file, transport), scope));
        return request -> {
            try {
                signer.get().initialize(request);
            } catch (IOException e) {
                throw GcsErrors.explainSignIn(e);
            }
        };
    }

    private static HttpRequestInitializer signer(GoogleCredentials credentials, String scope) {
        return new HttpCredentialsAdapter(credentials.createScoped(scope).createWithCustomRetryStrategy(false));
    }

    private static HttpRequestInitializer search(HttpTransport transport, String scope) {
        try {
            return signer(GoogleCredentials.getApplicationDefault(() -> transport), scope);
        } catch (IOException _) {
            throw new UncheckedIOException(new ProviderException(Problem.NO_CREDENTIALS, "set credentials_file"));
        }
    }

    private static GoogleCredentials read(Path file, HttpTransport transport) throws CloudException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new CloudException(REFUSED, "credentials_file " + file + " is missing or cannot be read");
        }
        try (InputStream json = Files.newInputStream(file)) {
            return ServiceAccountCredentials.fromStream(json, () -> transport);
        } catch (IOException | RuntimeException _) {
            // The parser's message may quote the key.
            throw new CloudException(REFUSED, "credentials_file " + file + " is not a service account's JSON key");
        }
    }
}
