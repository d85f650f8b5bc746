package strew.cloud;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.BaseEncoding;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Where a cloud is and how to sign in to it. `toString` gives the location, and never a secret.
///
/// The constructors tidy what people type (spaces, slashes), and throw [IllegalArgumentException] with a message that
/// names the configuration key. A `prefix` is a folder inside the bucket, or empty.
public sealed interface CloudSpec {
    /// A cloud that is reached over HTTP.
    sealed interface Remote extends CloudSpec {
        String prefix();

        /// The `endpoint`, or else the provider's own.
        String url();

        /// Certificates of authorities to trust for this cloud, beside the usual ones.
        @Nullable
        Path caFile();
    }

    record Directory(Path path) implements CloudSpec {
        public Directory {
            path = path.toAbsolutePath();
        }

        @Override
        public String toString() {
            return path.toString();
        }
    }

    /// A cloud that a recovery has learnt of from the journal, which holds no locations and no credentials.
    record Unknown(String name) implements CloudSpec {
        @Override
        public String toString() {
            return "an unknown place";
        }
    }

    /// With no endpoint it is AWS. With no region it is `us-east-1`. With no keys the SDK looks for its own.
    record S3(
            String bucket,
            String prefix,
            @Nullable String endpoint,
            @Nullable String region,
            @Nullable String accessKey,
            @Nullable String secretKey,
            @Nullable Path caFile)
            implements Remote {
        private static final Map<String, String> OTHER_AWS_DOMAINS =
                Map.of("cn", "amazonaws.com.cn", "eusc", "amazonaws.eu");

        public S3 {
            bucket = SpecValues.name("bucket", bucket);
            prefix = SpecValues.prefix(prefix);
            endpoint = SpecValues.endpoint(endpoint);
            region = region == null ? null : SpecValues.name("region", region);
            accessKey = SpecValues.secret("access_key", accessKey);
            secretKey = SpecValues.secret("secret_key", secretKey);
            checkArgument(
                    (accessKey == null) == (secretKey == null), "give both access_key and secret_key, or neither");
        }

        public S3(
                String bucket,
                String prefix,
                @Nullable String endpoint,
                @Nullable String region,
                @Nullable String accessKey,
                @Nullable String secretKey) {
            this(bucket, prefix, endpoint, region, accessKey, secretKey, null);
        }

        public String regionOrDefault() {
            return requireNonNullElse(region, "us-east-1");
        }

        @Override
        public String url() {
            String domain = OTHER_AWS_DOMAINS.getOrDefault(regionOrDefault().split("-", 2)[0], "amazonaws.com");
            return requireNonNullElse(endpoint, "https://s3." + regionOrDefault() + "." + domain);
        }

        @Override
        public String toString() {
            return SpecValues.place("s3://" + bucket, prefix, endpoint);
        }
    }

    /// With neither a credentials file nor `anonymous`, the SDK looks for its own credentials.
    record Gcs(
            String bucket,
            String prefix,
            @Nullable String endpoint,
            @Nullable String project,
            @Nullable Path credentialsFile,
            boolean anonymous,
            @Nullable Path caFile)
            implements Remote {
        public Gcs {
            bucket = SpecValues.name("bucket", bucket);
            prefix = SpecValues.prefix(prefix);
            endpoint = SpecValues.endpoint(endpoint);
            project = project == null ? null : project.strip();
            checkArgument(!anonymous || credentialsFile == null, "give credentials_file or anonymous, not both");
        }

        public Gcs(
                String bucket,
                String prefix,
                @Nullable String endpoint,
                @Nullable String project,
                @Nullable Path credentialsFile,
                boolean anonymous) {
            this(bucket, prefix, endpoint, project, credentialsFile, anonymous, null);
        }

        @Override
        public String url() {
            return requireNonNullElse(endpoint, "https://storage.googleapis.com");
        }

        @Override
        public String toString() {
            return SpecValues.place("gs://" + bucket, prefix, endpoint);
        }
    }

    /// With neither a key nor a token, the SDK looks for its own credentials.
    record Azure(
            String account,
            String container,
            String prefix,
            @Nullable String endpoint,
            @Nullable String accountKey,
            @Nullable String sasToken,
            @Nullable Path caFile)
            implements Remote {
        public Azure {
            account = SpecValues.name("account", account);
            container = SpecValues.name("container", container);
            prefix = SpecValues.prefix(prefix);
            endpoint = SpecValues.endpoint(endpoint);
            accountKey = SpecValues.secret("account_key", accountKey);
            sasToken = SpecValues.secret("sas_token", sasToken);
            checkArgument(accountKey == null || sasToken == null, "give account_key or sas_token, not both");
            checkArgument(
                    accountKey == null || BaseEncoding.base64().canDecode(accountKey),
                    "account_key is not Base64: copy the key, not the connection string");
            if (sasToken != null) {
                // The portal offers the token bare, after a question mark, and at the end of a URL.
                sasToken = sasToken.substring(sasToken.indexOf('?') + 1);
                checkArgument(sasToken.contains("sig="), "sas_token has no sig= part: copy the whole token");
            }
        }

        public Azure(
                String account,
                String container,
                String prefix,
                @Nullable String endpoint,
                @Nullable String accountKey,
                @Nullable String sasToken) {
            this(account, container, prefix, endpoint, accountKey, sasToken, null);
        }

        @Override
        public String url() {
            return requireNonNullElse(endpoint, "https://" + account + ".blob.core.windows.net");
        }

        @Override
        public String toString() {
            return SpecValues.place("azure://" + account + "/" + container, prefix, endpoint);
        }
    }
}
