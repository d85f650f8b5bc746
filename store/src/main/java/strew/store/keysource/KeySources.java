package strew.store.keysource;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import strew.keyservice.KeySource;
import strew.keyservice.Link;
import strew.keyservice.Rate;
import strew.keyservice.enclave.Enclave;
import strew.keyservice.enclave.EnclaveKeySource;
import strew.keyservice.files.DurableFiles;
import strew.keyservice.oprf.OprfKeySource;
import strew.keyservice.remote.CachedKeySource;
import strew.keyservice.remote.Enrolment;
import strew.keyservice.remote.Replicas;
import strew.keyservice.remote.TlsLink;
import strew.keyservice.segment.KeySites;
import strew.keyservice.segment.SegmentKeys;
import strew.keyservice.wire.KeyText;
import strew.store.StoreStatus.KeySourceStatus;
import strew.store.config.KeySourceConfig;
import strew.store.config.KeySourceConfig.LocalEnclave;
import strew.store.config.KeySourceConfig.Oprf;
import strew.store.config.KeySourceConfig.RemoteEnclave;
import strew.store.config.KeySourceConfig.Sites;
import strew.store.config.StoreConfig;
import strew.store.keys.Keyring;
import strew.store.runtime.Host;

/// The key sources that the pools use. The store starts even if a key server is down, since reads need no keys.
public final class KeySources implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KeySources.class);
    /// Enough for 20 GiB of segments, in 4 MB.
    private static final int CACHED_SEGMENT_KEYS = 20_000;

    private final Host host;
    private final StoreConfig config;
    private final Keyring keyring;
    private final Map<String, NamedKeySource> started = new LinkedHashMap<>();
    private final List<Enclave> enclaves = new ArrayList<>();

    /// Starts none, which suits a store that will take no writes.
    public KeySources(Host host, StoreConfig config, Keyring keyring) {
        this.host = host;
        this.config = config;
        this.keyring = keyring;
    }

    public void start() {
        SourceCheck.requireAvailable(config);
        config.pools().forEach(pool -> start(pool.keySource()));
        for (String name : unused()) {
            LOG.warn("Key source {} is not in use: to use it, give a pool key_source = \"{}\".", name, name);
        }
    }

    /// The configured sources that no pool uses. An operator who added one may wrongly believe that the secret has
    /// moved.
    List<String> unused() {
        return config.keySources().stream()
                .map(KeySourceConfig::name)
                .filter(name -> !started.containsKey(name))
                .toList();
    }

    public KeySource named(String name) {
        KeySource source = started.get(name);
        return source != null
                ? source
                : _ -> {
                    throw new IOException("Key source " + name + " has not been started.");
                };
    }

    public List<KeySourceStatus> status() {
        return started.values().stream().map(NamedKeySource::status).toList();
    }

    private NamedKeySource start(String name) {
        NamedKeySource source = started.get(name);
        if (source == null) {
            KeySourceConfig wanted = SourceCheck.find(config, name);
            if (wanted == null) {
                source = new NamedKeySource(
                        name, "Its secret is in the keyring.", keyring.embeddedKeySource(), List::of, List.of());
            } else {
                source = open(wanted);
                LOG.info("Key source {}: {}", name, source.status().description());
            }
            started.put(name, source);
        }
        return source;
    }

    private NamedKeySource open(KeySourceConfig wanted) {
        String name = wanted.name();
        try {
            return switch (wanted) {
                case LocalEnclave local -> local(local);
                case RemoteEnclave remote -> {
                    Replicas replicas = replicas(
                            remote.servers(),
                            (link, _) -> new EnclaveKeySource(
                                    link, keyring.provision(remote.imported()), remote.expectation()));
                    String description =
                            "On a key server. " + remote.expectation().mode().describe();
                    yield new NamedKeySource(name, description, replicas, replicas::states, List.of());
                }
                case Oprf oprf -> {
                    Replicas replicas = replicas(
                            oprf.servers(), (link, enrolment) -> new OprfKeySource(link, enrolment.oprfPublicKey()));
                    KeySource keys = new SegmentKeys(new CachedKeySource(replicas, CACHED_SEGMENT_KEYS));
                    yield new NamedKeySource(
                            name,
                            "An OPRF on a key server, with one key a segment.",
                            keys,
                            replicas::states,
                            List.of());
                }
                case Sites(String _, List<String> names) -> {
                    Map<String, NamedKeySource> sites = Maps.toMap(names, this::start);
                    String description = "Segments are spread over " + String.join(", ", names) + ".";
                    yield new NamedKeySource(
                            name, description, new KeySites(Map.copyOf(sites)), List::of, List.copyOf(sites.values()));
                }
            };
        } catch (IOException e) {
            throw SourceCheck.refusal(name, e);
        }
    }

    private NamedKeySource local(LocalEnclave local) throws IOException {
        var mode = local.expectation().mode();
        requireSameSecret(local);
        Path folder = folder(local, local.imported());
        Enclave enclave = Enclave.start(mode, folder, hostHalf(local), Rate.DEFAULT, true);
        enclaves.add(enclave);
        KeySource keys =
                new EnclaveKeySource(enclave.link("local"), keyring.provision(local.imported()), local.expectation());
        try {
            var _ = keys.keys(new byte[KeySource.BYTES]); // In this process, a failure will not pass by itself.
        } catch (IOException e) {
            throw new IOException("%s If that is meant, delete %s.".formatted(e.getMessage(), folder), e);
        }
        return new NamedKeySource(
                local.name(), "In the gateway's process. " + mode.describe(), keys, List::of, List.of());
    }

    /// The enclave's folder. Its sealed secret can be provisioned again, so it goes in the state directory, which may
    /// be lost.
    private Path folder(LocalEnclave local, boolean imported) {
        return config.stateDirectory()
                .resolve(imported ? "importing-enclaves" : "enclaves")
                .resolve(local.name());
    }

    /// Runs before a new host half is made, since the next export would save that over the right one.
    private void requireSameSecret(LocalEnclave local) throws IOException {
        String orElse = "To accept other keys, which do not deduplicate against what it has keyed, delete ";
        Path other = folder(local, !local.imported());
        if (Files.exists(other)) {
            throw new IOException("It was first used with import_embedded = %s: set that again. %s%s."
                    .formatted(!local.imported(), orElse, other));
        }
        Path own = folder(local, false);
        if (Files.exists(own) && Files.notExists(local.hostHalf())) {
            throw new IOException("%s is missing: put it back, or recover from an export. %s%s."
                    .formatted(local.hostHalf(), orElse, own));
        }
    }

    private byte[] hostHalf(LocalEnclave local) throws IOException {
        if (local.imported()) {
            return new byte[KeySource.BYTES]; // An imported secret has no halves.
        }
        if (Files.notExists(local.hostHalf())) {
            String remark = "Half of an enclave's deduplication secret. Keep it secret.";
            DurableFiles.writePrivate(
                    local.hostHalf(),
                    KeyText.SECRET
                            .format(remark, host.randomBytes(KeySource.BYTES))
                            .getBytes(UTF_8));
            LOG.info(
                    "Key source {} has a new secret, half of it in {}. Earlier data does not deduplicate against it.",
                    local.name(),
                    local.hostHalf());
        }
        byte[] half = KeyText.SECRET.read(local.hostHalf());
        if (half.length != KeySource.BYTES) {
            throw KeyText.damaged(local.hostHalf().toString());
        }
        return half;
    }

    private static Replicas replicas(KeySourceConfig.Servers servers, BiFunction<Link, Enrolment, KeySource> client)
            throws IOException {
        Enrolment enrolment = Enrolment.read(servers.enrolment());
        return new Replicas(Lists.transform(
                servers.addresses(),
                address -> new Replicas.Named(
                        address.toString(), client.apply(new TlsLink(address, enrolment), enrolment))));
    }

    @Override
    public void close() {
        started.values().forEach(NamedKeySource::close);
        enclaves.forEach(Enclave::close);
    }
}
