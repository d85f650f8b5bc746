package strew.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// A gateway's admin port, called without the cost of starting a command.
public record AdminApi(URI url, String token) {
    static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /// Checks the answer's status, and gives its body.
    public JsonNode call(int status, String method, String path, String body) throws IOException, InterruptedException {
        HttpResponse<String> response = HTTP.send(
                HttpRequest.newBuilder(url.resolve(path))
                        .header("Authorization", "Bearer " + token)
                        .method(method, BodyPublishers.ofString(body))
                        .timeout(Duration.ofMinutes(1))
                        .build(),
                BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        return JsonMapper.shared().readTree(response.body());
    }

    public JsonNode get(String path) throws IOException, InterruptedException {
        return call(200, "GET", path, "");
    }

    /// The value of a metric that has no labels.
    public long metric(String name) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(url.resolve("/metrics"))
                .header("Authorization", "Bearer " + token)
                .build();
        String line = HTTP.send(request, BodyHandlers.ofString())
                .body()
                .lines()
                .filter(each -> each.startsWith(name + " "))
                .findAny()
                .orElseThrow();
        return (long) Double.parseDouble(line.substring(name.length()));
    }

    public JsonNode status() throws IOException, InterruptedException {
        return get("/v1/status");
    }

    public JsonNode cloud(String name) throws IOException, InterruptedException {
        return status().get("clouds")
                .valueStream()
                .filter(cloud -> cloud.get("name").asString().equals(name))
                .findAny()
                .orElseThrow();
    }

    public long degradedPacks() throws IOException, InterruptedException {
        return status().get("degraded_packs").asLong();
    }

    /// Waits until every cloud is up and holds all its packs.
    public void awaitHealth() throws Exception {
        Eventually.until("every cloud is up and repaired", () -> {
            JsonNode status = status();
            return status.get("degraded_packs").asLong() == 0
                    && status.get("clouds")
                            .valueStream()
                            .allMatch(cloud -> cloud.get("up").asBoolean());
        });
    }

    /// Reads every blob on every cloud.
    public void assertUndamaged() throws Exception {
        JsonNode scrub = runJob("{\"kind\": \"scrub\", \"deep\": 1}");
        JsonNode report = scrub.required("result");
        for (String count : List.of("damaged_blobs", "unrepaired_blobs", "lost_objects")) {
            assertThat(report.required(count).asLong()).as("%s", scrub).isZero();
        }
        assertThat(report.required("unchecked_clouds")).isEmpty();
    }

    /// Waits until a job is running, and gives its path.
    public String awaitJob() throws Exception {
        Eventually.until(
                "a job runs",
                () -> get("/v1/jobs").at("/items/0/state").asString("").equals("running"));
        return "/v1/jobs/" + get("/v1/jobs").at("/items/0/id").asString();
    }

    /// Runs a job, which must succeed.
    public void complete(String request) throws Exception {
        JsonNode job = runJob(request);
        assertThat(job.required("state").asString()).as("%s", job).isEqualTo("done");
    }

    /// Runs a job to its end, and gives its status.
    public JsonNode runJob(String request) throws Exception {
        String path =
                "/v1/jobs/" + call(202, "POST", "/v1/jobs", request).get("id").asString();
        Eventually.until(
                "the job ends", () -> !get(path).get("state").asString().equals("running"));
        return get(path);
    }
}
