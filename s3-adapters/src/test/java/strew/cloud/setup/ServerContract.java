package strew.cloud.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.cloud.CloudException.Kind.NOT_FOUND;
import static strew.cloud.CloudException.Kind.TRANSIENT;
import static strew.cloud.Finding.Level.OK;
import static strew.cloud.Finding.Level.PROBLEM;
import static strew.cloud.Finding.Level.WARNING;

import com.google.common.hash.HashCode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.BlobContent;
import strew.cloud.Cloud;
import strew.cloud.CloudContract;
import strew.cloud.CloudLimits;
import strew.cloud.CloudSpec;
import strew.cloud.Finding;
import strew.cloud.ProviderTime;
import strew.cloud.net.Proxies;
import strew.cloud.remote.Provider;
import strew.testbed.Backend;
import strew.testbed.BackendServer;
import strew.testbed.LoopbackProxy;
import strew.testbed.PrivateCa;
import strew.testbed.SlowLink;
import strew.testbed.TcpProxy;
import strew.testbed.TlsFront;

/// The contract, and what else needs a real server. Each test has its own prefix in one bucket.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("servers")
abstract class ServerContract extends CloudContract {
    static final String BUCKET = "shares";

    private final Backend backend;
    BackendServer server;
    String prefix;
    private int tests;

    ServerContract(Backend backend) {
        this.backend = backend;
    }

    @BeforeAll
    void startServer(@TempDir Path directory) throws Exception {
        server = BackendServer.start(backend, directory);
        server.createBucket(BUCKET);
    }

    @AfterAll
    void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @Override
    protected Cloud openEmpty() throws IOException {
        prefix = "Team_1/test-" + ++tests + "/";
        return Clouds.guard(Clouds.adapter(spec(), PAGE_BLOBS), spec(), CloudLimits.DEFAULT);
    }

    @Override
    protected Cloud openMissing() throws IOException {
        return Clouds.open(Specs.of(backend, server.endpoint(), "missing", ""), CloudLimits.DEFAULT);
    }

    @Override
    protected boolean keepsChecksums() {
        return true;
    }

    CloudSpec spec() {
        return Specs.of(backend, server.endpoint(), BUCKET, prefix);
    }

    @Test
    void worksWithoutAPrefixAndHidesForeignNames() throws Exception {
        put("under-a-foreign-prefix", 1);
        try (Cloud whole = Clouds.open(Specs.of(backend, server.endpoint(), BUCKET, ""), CloudLimits.DEFAULT)) {
            whole.put("store", BlobContent.of(random(5)));
            assertThat(whole.list("", null).blobs())
                    .singleElement()
                    .matches(blob -> blob.name().equals("store"));
        }
        assertFails(NOT_FOUND, () -> cloud.getWhole("store", 5));
    }

    @Test
    void keepsTheDateOfTheLatestAnswer() throws Exception {
        assertThat(cloud.providerTime()).isEmpty();
        Instant before = Instant.now().minusSeconds(2);
        long start = System.nanoTime();
        put("a", 1);
        ProviderTime time = cloud.urgent().providerTime().orElseThrow();
        assertThat(time.date()).isBetween(before, Instant.now());
        assertThat(time.seenNanos()).isBetween(start, System.nanoTime());
    }

    @Test
    void theServerRejectsADamagedUpload() throws Exception {
        try (Provider provider = Clouds.provider((CloudSpec.Remote) spec(), new Proxies(Map.of()))) {
            assertThatThrownBy(() ->
                            provider.put(prefix + "pack", BlobContent.of(random(50)), HashCode.fromBytes(random(16))))
                    .hasMessageContaining("HTTP 400");
        }
        assertThat(names("")).isEmpty();
    }

    @Test
    void waitsForAnUploadThatIsDrainingOverASlowLink() throws Exception {
        CloudLimits hasty = CloudLimits.DEFAULT.withTimeouts(Duration.ofMillis(700), Duration.ofMinutes(1));
        byte[] bytes = random(200_000);
        put("first", 1); // Loads the SDK's classes, which could pass for a stall.
        try (SlowLink link = new SlowLink(1, 4096);
                Cloud slow = Clouds.open(Specs.of(backend, server.endpoint(link), BUCKET, prefix), hasty)) {
            slow.put("pack", BlobContent.of(bytes));
            assertThat(link.bytesUp()).isBetween(200_000L, 220_000L);
        }
        assertThat(cloud.getWhole("pack", bytes.length)).isEqualTo(bytes);
    }

    @Test
    void makesOneRequestForEachCallAndGetsOverAFreeze() throws Exception {
        CloudLimits impatient = CloudLimits.DEFAULT.withTimeouts(Duration.ofMillis(200), Duration.ofMillis(200));
        try (TcpProxy proxy = new TcpProxy(server.port());
                Cloud proxied =
                        Clouds.open(Specs.of(backend, server.endpoint(proxy), BUCKET, prefix), CloudLimits.DEFAULT);
                Cloud hasty = Clouds.open(Specs.of(backend, server.endpoint(proxy), BUCKET, prefix), impatient)) {
            proxied.put("pack", BlobContent.of(random(1 << 20)));
            proxied.get("pack", 5, 500_000);
            proxied.getWhole("pack", 1 << 20);
            proxied.list("", null);
            proxied.delete("pack");
            assertThat(proxy.requests()).isEqualTo(5);

            put("store", 10);
            proxy.freeze();
            assertFails(TRANSIENT, () -> hasty.get("store", 0, 10));
            proxy.thaw();
            proxy.delay(Duration.ofSeconds(1));
            assertFails(TRANSIENT, () -> hasty.get("store", 0, 10));
            proxy.delay(Duration.ZERO);
            server.freeze();
            try {
                assertFails(TRANSIENT, () -> hasty.get("store", 0, 10));
            } finally {
                server.thaw();
            }
            assertThat(proxied.get("store", 0, 10)).isEqualTo(random(10));
        }
    }

    @Test
    void findsItsBlobsAfterTheServerRestarts() throws Exception {
        put("store", 10_000);
        server.stop();
        try {
            assertFails(TRANSIENT, () -> cloud.urgent().getWhole("store", 10_000));
            assertProblem(spec(), "the endpoint cannot be reached");
        } finally {
            server.restart();
        }
        assertThat(cloud.getWhole("store", 10_000)).isEqualTo(random(10_000));
    }

    @Test
    void theCheckPassesAndLeavesNothing() throws Exception {
        List<Finding> findings = CloudCheck.run(spec());
        assertThat(findings).noneMatch(finding -> finding.level() == PROBLEM || finding.level() == WARNING);
        assertThat(findings).filteredOn(finding -> finding.level() == OK).hasSizeGreaterThanOrEqualTo(8);
        assertThat(names("")).isEmpty();
    }

    @Test
    void trustsAPrivateAuthorityForItsOwnNamesAndGoesThroughTheProxy(@TempDir Path folder) throws Exception {
        PrivateCa authority = PrivateCa.create(folder);
        // Java's client, which Azure's adapter uses, gives a tunnel a password only if told so before its first use.
        String login = backend == Backend.AZURITE ? "" : "me:hunter2";
        try (var front = new TlsFront(server.port(), authority);
                var proxy = new LoopbackProxy(front.port(), login)) {
            String url =
                    server.endpoint().replace("http://127.0.0.1:" + server.port(), "https://127.0.0.1:" + front.port());
            CloudSpec secure = Specs.of(backend, url, BUCKET, prefix, authority.certificate());
            assertWorks(secure, Map.of("HTTP_PROXY", proxy.address()));
            assertWorks(secure, Map.of("HTTPS_PROXY", proxy.address(), "NO_PROXY", "127.0.0.1"));
            assertThat(proxy.admitted).hasValue(0);

            Map<String, String> proxied = Map.of("HTTPS_PROXY", (login.isEmpty() ? "" : login + "@") + proxy.address());
            assertWorks(secure, proxied);
            assertThat(proxy.admitted).hasPositiveValue();
            assertThatThrownBy(() -> assertWorks(Specs.of(backend, url, BUCKET, prefix), proxied))
                    .hasMessageContaining("see ca_file");
            CloudSpec misnamed =
                    Specs.of(backend, url.replace("127.0.0.1", "localhost"), BUCKET, prefix, authority.certificate());
            assertThatThrownBy(() -> assertWorks(misnamed, proxied)).hasMessageContaining("no secure connection");
        }
    }

    @Test
    void givesTheProxyItsPassword() throws Exception {
        try (var proxy = new LoopbackProxy(server.port(), "me:hunter@2")) {
            assertWorks(spec(), Map.of("http_proxy", "http://me:hunter%402@" + proxy.address()));
            assertThatThrownBy(() -> assertWorks(spec(), Map.of("http_proxy", "http://me:hunter3@" + proxy.address())))
                    .hasMessageContaining("the proxy wants")
                    .hasMessageNotContaining("hunter");
        }
    }

    static void assertWorks(CloudSpec spec, Map<String, String> environment) throws IOException {
        try (Cloud routed = Clouds.adapter(spec, PAGE_BLOBS, new Proxies(environment))) {
            routed.put("pack", BlobContent.of(random(100_000)));
            assertThat(routed.getWhole("pack", 100_000)).isEqualTo(random(100_000));
        }
    }

    @Test
    void theCheckNamesAMissingBucket() {
        assertProblem(Specs.of(backend, server.endpoint(), "missing", ""), "no such bucket");
    }

    static void assertProblem(CloudSpec spec, String words) {
        assertThat(CloudCheck.run(spec))
                .filteredOn(finding -> finding.level() == PROBLEM)
                .first()
                .satisfies(finding -> assertThat(finding.text()).contains(words));
    }
}
