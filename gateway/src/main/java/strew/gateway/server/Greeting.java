package strew.gateway.server;

import com.google.common.collect.Lists;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudSpec;
import strew.cloud.setup.Clouds;
import strew.gateway.config.Configuration;
import strew.gateway.console.ConsoleFiles;
import strew.gateway.datadir.DataDirectory;
import strew.gateway.datadir.RootSecret;
import strew.gateway.datadir.RootSecrets;
import strew.gateway.terminal.Text;

/// What `serve` prints once it is ready: where it listens, how to enter the console, and lines to paste for the usual
/// clients.
///
/// @param newStore the configuration of the store that this run has made, if it has made one
public record Greeting(
        DataDirectory directory,
        RootSecrets secrets,
        URI s3,
        URI admin,
        TrustLines trust,
        @Nullable Configuration newStore) {
    /// The whole greeting.
    ///
    /// @param showSecret whether to print the secret key, and not lines that read it from its file
    public String text(boolean showSecret) {
        String secretFile = Text.shellWord(directory.file(RootSecret.SECRET_KEY).toString());
        String secretKey =
                showSecret ? Text.shellWord(secrets.get(RootSecret.SECRET_KEY)) : "\"$(cat %s)\"".formatted(secretFile);
        String accessKey = secrets.get(RootSecret.ACCESS_KEY);
        String keys = "export AWS_ACCESS_KEY_ID=%s AWS_SECRET_ACCESS_KEY=%s".formatted(accessKey, secretKey);
        String endpoint = Text.shellWord(s3.toString());
        URI console = admin.resolve(ConsoleFiles.PATH);
        String tokenFile = Text.shellWord(directory.file(RootSecret.ADMIN_TOKEN).toString());
        return (newStore != null ? newStoreAdvice(newStore) : "")
                + trust.advice()
                + """
                To connect, paste a client's lines into another terminal. The secret key is kept in %1$s.

                aws-cli:
                  %2$s
                  export AWS_DEFAULT_REGION=us-east-1 AWS_ENDPOINT_URL=%3$s%10$s
                  aws --endpoint-url %3$s s3 mb s3://backups

                rclone:
                  rclone config create strew s3 provider=Other list_url_encode=true endpoint=%3$s \\
                    access_key_id=%4$s secret_access_key=%5$s >/dev/null%11$s
                  rclone mkdir strew:backups

                restic:
                  %2$s
                  export RESTIC_REPOSITORY=s3:%3$s/restic%12$s
                  restic init

                The web console is at %8$s
                Sign in with the admin token, which is kept in %9$s.

                strew is serving S3 at %6$s and its admin API at %7$s
                """.formatted(
                                secretFile,
                                keys,
                                endpoint,
                                accessKey,
                                secretKey,
                                s3,
                                admin,
                                console,
                                tokenFile,
                                trust.setting("AWS_CA_BUNDLE"),
                                trust.setting("RCLONE_CA_CERT"),
                                trust.setting("RESTIC_CACERT"));
    }

    private String newStoreAdvice(Configuration configuration) {
        return """
                Made a new store, configured by %s.
                Without %s, nobody can read the clouds.
                Save it with the configuration by "strew export FILE", and keep that file off this machine.
                %s
                """.formatted(directory.config(), directory.recoveryKey(), sharedFailureDomains(configuration));
    }

    private static String sharedFailureDomains(Configuration configuration) {
        List<CloudSpec> clouds = Lists.transform(configuration.cloudNames(), configuration::spec);
        if (clouds.size() > 1
                && clouds.stream()
                        .allMatch(cloud -> cloud instanceof CloudSpec.Directory
                                && Clouds.shared(clouds.getFirst(), cloud).isPresent())) {
            return """
                    All its clouds share the same disk, so losing that disk loses every object. That is enough to try strew.
                    For real data, give "strew init" your providers, with another --dir.
                    """;
        }
        return configuration.sharedFailureDomains().stream()
                .map(line -> line + "\n")
                .collect(Collectors.joining());
    }
}
