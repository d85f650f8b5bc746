package strew.gateway.config;

import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import strew.cloud.CloudSpec;
import strew.cloud.Expiry;
import strew.cloud.SasToken;
import strew.cloud.net.CaFile;
import strew.store.config.Lineage;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/// The clouds as a kit gives them: each one's location, with the credentials in its `kit_` keys and never the
/// gateway's.
public final class KitClouds {
    /// The only keys copied from a cloud's table. An allow-list, so that a key added later cannot leak.
    private static final List<String> PLACE_KEYS =
            List.of("name", "type", "bucket", "account", "container", "prefix", "endpoint", "region");

    private final ArrayNode tables = JsonNodeFactory.instance.arrayNode();
    private final List<String> warnings = new ArrayList<>();
    private final Set<String> own = new HashSet<>();
    private final Lineage lineage;

    /// Reads the credentials files that the configuration names.
    ///
    /// @param environment where the SDKs would find the gateway's credentials
    /// @throws ConfigException if the kit credentials are the gateway's, or too few to read a pool
    public KitClouds(Configuration configuration, Map<String, String> environment) throws IOException {
        lineage = configuration.lineage();
        List<CloudSettings> clouds = Configuration.clouds(configuration.root());
        Stream.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
                .filter(environment::containsKey)
                .forEach(variable -> own.add(environment.get(variable)));
        for (CloudSettings cloud : clouds) {
            own.addAll(identifiers(cloud.spec()));
        }
        List<TomlTable> written = configuration.root().tables("cloud");
        Set<String> included = new HashSet<>();
        for (int i = 0; i < clouds.size(); i++) {
            CloudSettings cloud = clouds.get(i);
            if (cloud.kit() == null) {
                warnings.add("Cloud %s is left out of the kit: it has no %s."
                        .formatted(cloud.name(), kitKeys(cloud.spec())));
            } else {
                tables.add(table(written.get(i), cloud.kit()));
                included.add(cloud.name());
                Expiry.of(cloud.kit())
                        .ifPresent(end ->
                                warnings.add("The kit's SAS token for cloud %s %s, and with it the kit's access there."
                                        .formatted(cloud.name(), end.describe(Instant.now()))));
            }
        }
        configuration.root().tables("pool").forEach(pool -> requireEnough(pool, clouds, included));
        Toml.requireReadable("The kit", JsonNodeFactory.instance.objectNode().set("cloud", tables));
    }

    /// A sentence for each cloud that is left out, or whose credentials will end.
    public List<String> warnings() {
        return warnings;
    }

    /// The clouds that are not left out.
    public List<String> names() {
        return tables.findValuesAsString("name");
    }

    Lineage lineage() {
        return lineage;
    }

    ArrayNode tables() {
        return tables;
    }

    private ObjectNode table(TomlTable cloud, CloudSpec kit) throws IOException {
        if (identifiers(kit).stream().anyMatch(own::contains)) {
            throw cloud.invalid("the kit's credentials (%s) are the gateway's own; give separate, read-only ones"
                    .formatted(kitKeys(kit)));
        }
        ObjectNode table = cloud.resolved().retain(PLACE_KEYS);
        if (kit instanceof CloudSpec.Remote remote && remote.caFile() != null) {
            table.put(Kit.CA_TEXT, CaFile.read(remote.caFile()).pem());
        }
        switch (kit) {
            case CloudSpec.Directory directory ->
                put(table, "path", directory.path().toString());
            case CloudSpec.Unknown _ -> throw new IllegalArgumentException("no kit reaches " + kit);
            case CloudSpec.S3 s3 -> {
                put(table, "access_key", s3.accessKey());
                put(table, "secret_key", s3.secretKey());
            }
            case CloudSpec.Gcs gcs -> {
                if (gcs.credentialsFile() != null) {
                    table.put(Kit.CREDENTIALS_TEXT, Toml.read(gcs.credentialsFile()));
                }
            }
            case CloudSpec.Azure azure -> {
                if (!sasPart(azure, "sp").orElse("").matches("[rl]*")) {
                    throw cloud.invalid("kit_sas_token", "allows more than reading and listing; make one with sp=rl");
                }
                put(table, "sas_token", azure.sasToken());
            }
        }
        return table;
    }

    private static void put(ObjectNode table, String key, @Nullable String value) {
        if (value != null) {
            table.put(key, TomlTable.literal(value));
        }
    }

    /// The identifying parts of a cloud's credentials, for noticing that two sets are the same.
    private static List<String> identifiers(CloudSpec spec) throws IOException {
        Stream<String> identifiers = switch (spec) {
            case CloudSpec.Directory _, CloudSpec.Unknown _ -> Stream.of();
            case CloudSpec.S3 s3 -> Stream.of(Strings.nullToEmpty(s3.accessKey()), Strings.nullToEmpty(s3.secretKey()));
            case CloudSpec.Gcs gcs ->
                gcs.credentialsFile() == null ? Stream.of() : Stream.of(serviceAccount(gcs.credentialsFile()));
            case CloudSpec.Azure azure -> sasPart(azure, "sig").stream();
        };
        return identifiers.toList();
    }

    private static String serviceAccount(Path file) throws IOException {
        try {
            JsonNode email = JsonMapper.shared()
                    .readTree(Toml.read(file).replace("\uFEFF", ""))
                    .path("client_email");
            if (email.isString()) {
                return email.asString();
            }
        } catch (JacksonException _) {
            // Its message may quote the key.
        }
        throw new ConfigException(file + " is not a service account's JSON key.");
    }

    private static Optional<String> sasPart(CloudSpec.Azure azure, String name) {
        return SasToken.part(Strings.nullToEmpty(azure.sasToken()), name);
    }

    private static void requireEnough(TomlTable pool, List<CloudSettings> clouds, Set<String> included) {
        List<String> members = pool.required("clouds", pool::texts);
        int k = pool.required("k", pool::integer);
        long have = members.stream().filter(included::contains).count();
        if (have < k) {
            List<String> lacking = clouds.stream()
                    .filter(cloud -> members.contains(cloud.name()) && !included.contains(cloud.name()))
                    .map(cloud -> "%s (%s)".formatted(cloud.name(), kitKeys(cloud.spec())))
                    .toList();
            throw pool.invalid("a kit needs %d clouds and would have %d; give kit credentials to more of %s"
                    .formatted(k, have, String.join(", ", lacking)));
        }
    }

    private static String kitKeys(CloudSpec spec) {
        return switch (spec) {
            case CloudSpec.Directory _ -> "kit_path";
            case CloudSpec.Unknown _ -> "known place";
            case CloudSpec.S3 _ -> "kit_access_key and kit_secret_key";
            case CloudSpec.Gcs _ -> CloudSettings.KIT_CREDENTIALS_FILE;
            case CloudSpec.Azure _ -> "kit_sas_token";
        };
    }
}
