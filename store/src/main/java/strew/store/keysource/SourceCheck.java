package strew.store.keysource;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import strew.keyservice.remote.Enrolment;
import strew.store.StoreException;
import strew.store.config.KeySourceConfig;
import strew.store.config.KeySourceConfig.LocalEnclave;
import strew.store.config.KeySourceConfig.Oprf;
import strew.store.config.KeySourceConfig.RemoteEnclave;
import strew.store.config.KeySourceConfig.Servers;
import strew.store.config.KeySourceConfig.Sites;
import strew.store.config.PoolConfig;
import strew.store.config.StoreConfig;

/// What the key sources must satisfy before any is started.
public final class SourceCheck {
    private static final String EMBEDDED = PoolConfig.EMBEDDED_KEY_SOURCE;

    private SourceCheck() {}

    /// Checks the names. It reads no file, so that a recovery needs none.
    public static void names(StoreConfig config) {
        Set<String> names = new LinkedHashSet<>(List.of(EMBEDDED));
        for (KeySourceConfig source : config.keySources()) {
            if (!names.add(source.name())) {
                throw StoreException.refused(
                        "There is a key source %s already: give each its own name.", source.name());
            }
        }
        for (PoolConfig pool : config.pools()) {
            if (!names.contains(pool.keySource())) {
                throw StoreException.refused(
                        "Pool %s: key_source must be \"%s\", not \"%s\".",
                        pool.name(), String.join("\" or \"", names), pool.keySource());
            }
        }
        for (KeySourceConfig source : config.keySources()) {
            if (source instanceof Sites(String name, List<String> sites)) {
                if (sites.size() < 2 || new HashSet<>(sites).size() < sites.size()) {
                    throw StoreException.refused("Key source %s: sites must name two or more different sources.", name);
                }
                for (String site : sites) {
                    if (!names.contains(site) || find(config, site) instanceof Sites) {
                        throw StoreException.refused(
                                "Key source %s: sites names %s, which is not an enclave or an OPRF.", name, site);
                    }
                }
            }
        }
    }

    /// Checks that this machine has what the sources in use need.
    public static void requireAvailable(StoreConfig config) {
        config.pools().forEach(pool -> requireAvailable(config, pool.keySource()));
    }

    /// Checks one source, and returns a value that is equal for two sources if they have the same secret.
    private static Object requireAvailable(StoreConfig config, String name) {
        try {
            return switch (find(config, name)) {
                case null -> EMBEDDED;
                case LocalEnclave local -> {
                    local.expectation().mode().requireAvailable();
                    yield local.imported() ? EMBEDDED : local.hostHalf();
                }
                case RemoteEnclave remote -> {
                    HashCode pin = enrolment(
                                    remote.servers(),
                                    "enclave in " + remote.expectation().mode() + " mode")
                            .serverPin();
                    yield remote.imported() ? EMBEDDED : pin;
                }
                case Oprf oprf -> enrolment(oprf.servers(), "oprf").serverPin();
                case Sites sites -> separate(config, sites);
            };
        } catch (IOException e) {
            throw refusal(name, e);
        }
    }

    private static Sites separate(StoreConfig config, Sites sites) {
        Map<Object, String> secrets = new HashMap<>();
        for (String site : sites.sites()) {
            String same = secrets.put(requireAvailable(config, site), site);
            if (same != null) {
                throw StoreException.refused(
                        "Key source %s: the sites %s and %s have one secret, and each needs its own.",
                        sites.name(), same, site);
            }
        }
        return sites;
    }

    private static Enrolment enrolment(Servers servers, String configured) throws IOException {
        Enrolment enrolment = Enrolment.read(servers.enrolment());
        String found = enrolment.type()
                + enrolment.mode().map(mode -> " in " + mode + " mode").orElse("");
        if (!found.equals(configured)) {
            throw new IOException("It is configured as an %s, but %s is for an %s."
                    .formatted(configured, servers.enrolment(), found));
        }
        return enrolment;
    }

    /// Null for the embedded source.
    static @Nullable KeySourceConfig find(StoreConfig config, String name) {
        return config.keySources().stream()
                .filter(source -> source.name().equals(name))
                .findAny()
                .orElse(null);
    }

    static StoreException refusal(String name, IOException failure) {
        return StoreException.refused(
                "Key source %s: %s",
                name,
                switch (failure) {
                    case NoSuchFileException missing ->
                        missing.getFile() + " does not exist; `strew keyserver enrol` makes an enrolment file.";
                    case AccessDeniedException denied -> "this user may not use " + denied.getFile() + ".";
                    default -> failure.getMessage();
                });
    }
}
