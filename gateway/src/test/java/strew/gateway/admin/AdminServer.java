package strew.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import strew.cloud.CloudSpec;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.ReloadApi.Reload;
import strew.gateway.config.Configuration;
import strew.gateway.config.Edit;
import strew.gateway.cost.Billing;
import strew.gateway.datadir.KitCredentials;
import strew.gateway.http.HttpServer;
import strew.gateway.monitor.AlertNotifier;
import strew.gateway.monitor.FileCheckResult;
import strew.gateway.monitor.Monitor;
import strew.gateway.monitor.RequestMetrics;
import strew.store.engine.Store;
import strew.store.engine.Stores;
import tools.jackson.databind.JsonNode;

/// The base of the tests that call the admin port of a real store. Each answer is held to the OpenAPI document.
abstract class AdminServer {
    static final String ROOT_TOKEN = "the-root-token";
    static final String ROOT_ACCESS_KEY = "ROOTACCESSKEY";

    @TempDir
    static Path directory;

    static Store store;
    static HttpServer server;
    static Contract contract;
    static volatile Service service;
    static JobRegistry jobs;
    static HttpClient http;

    @BeforeAll
    static void start() throws Exception {
        var toml = new StringBuilder("[tuning]\nlease = '100ms'\n");
        for (String name : List.of("a", "b", "c", "d")) {
            Files.createDirectory(directory.resolve(name));
            toml.append(
                    "[[cloud]]\nname = '%1$s'\ntype = 'directory'\npath = '%1$s'\nkit_path = '%1$s'\n".formatted(name));
        }
        toml.append("[[pool]]\nname = 'default'\nclouds = ['a', 'b', 'c', 'd']\nk = 3\n");
        toml.append("[[pool]]\nname = 'other'\nclouds = ['b', 'c', 'd']\nk = 2\n");
        Path file = Files.writeString(directory.resolve("strew.toml"), toml);
        store = Stores.open(Configuration.read(file, Map.of())
                .storeConfig(directory.resolve("state"), directory.resolve("recovery.key")));
        JobRegistry.CloudOpener clouds =
                name -> Configuration.read(file, Map.of()).openCloud(name);
        jobs = new JobRegistry(store, Duration.ofDays(1), clouds, () -> {});
        Configuration configuration = Configuration.read(file, Map.of());
        Map<String, CloudSpec> specs = Maps.toMap(configuration.cloudNames(), configuration::spec);
        var monitor = new Monitor(
                store,
                new AlertNotifier(configuration.alerts()),
                new RequestMetrics(false),
                new JobSummaries(jobs),
                () -> FileCheckResult.OK,
                directory,
                specs);
        service = new Service(
                store,
                store::status,
                jobs,
                ROOT_ACCESS_KEY,
                name -> store.maintenance().reconnectCloud(clouds.open(name)),
                () -> KitCredentials.proven(file, Map.of()),
                monitor,
                new Billing(directory.resolve("prices.toml"), specs, _ -> null),
                new Service.Settings() {
                    @Override
                    public Reload reload() {
                        return state();
                    }

                    @Override
                    public Reload check() {
                        return state();
                    }

                    @Override
                    public Reload state() {
                        return new Reload(
                                List.of(), List.of(new Edit("cloud e", "added", Edit.Effect.PAUSE)), null, false, null);
                    }
                },
                URI.create("http://127.0.0.1:9000"));
        server = HttpServer.start(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                new AdminHandler(() -> Optional.ofNullable(service), Optional::empty, () -> ROOT_TOKEN));
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
        contract = new Contract(exchange("", "GET /v1/openapi.json", "").body());
    }

    @AfterAll
    static void stop() throws IOException {
        http.close();
        server.close();
        service.monitor().close();
        jobs.close();
        store.close();
    }

    static URI address() {
        return URI.create("http://127.0.0.1:" + server.address().getPort());
    }

    private static HttpResponse<String> exchange(String token, String line, String body) throws Exception {
        String[] parts = line.split(" ", 2);
        var request = HttpRequest.newBuilder(URI.create(address() + parts[1]))
                .method(parts[0], BodyPublishers.ofString(body))
                .timeout(Duration.ofMinutes(1));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return http.send(request.build(), BodyHandlers.ofString());
    }

    /// `line` is a method and a path. In `body`, a single quote stands for a double one.
    static HttpResponse<String> send(String token, String line, String body) throws Exception {
        String json = body.replace('\'', '"');
        HttpResponse<String> answer = exchange(token, line, json);
        contract.check(answer, json);
        return answer;
    }

    static JsonNode call(int status, String line, String body) throws Exception {
        HttpResponse<String> answer = send(ROOT_TOKEN, line, body);
        assertThat(answer.statusCode()).as("%s: %s", line, answer.body()).isEqualTo(status);
        assertThat(answer.headers().firstValue("Cache-Control")).hasValue("no-store");
        return Json.MAPPER.readTree(answer.body());
    }

    static JsonNode get(String path) throws Exception {
        return call(200, "GET " + path, "");
    }

    static JsonNode assertProblem(int status, String code, String line, String body) throws Exception {
        JsonNode problem = call(status, line, body);
        assertThat(problem.required("code").asString())
                .as("%s %s", line, problem)
                .isEqualTo(code);
        assertThat(problem.required("status").asInt()).isEqualTo(status);
        return problem;
    }

    static JsonNode runJob(String request) throws Exception {
        JsonNode job = call(202, "POST /v1/jobs", request);
        Instant deadline = Instant.now().plusSeconds(60);
        while (job.required("state").asString().equals("running")) {
            assertThat(Instant.now()).isBefore(deadline);
            Thread.sleep(20);
            job = get("/v1/jobs/" + job.required("id").asString());
        }
        return job;
    }

    static JsonNode json(String singleQuoted) {
        return Json.MAPPER.readTree(singleQuoted.replace('\'', '"'));
    }
}
