package strew.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Runs the services of `docker-compose.yml` as plain processes on loopback, with the commands and the variables that
/// Compose resolves. A sandbox stands in for each `/data` volume.
public final class Compose {
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

    private final Sandbox host;
    private final JsonNode services;
    private final Map<String, String> overrides = new HashMap<>();
    private final Map<String, Sandbox> volumes = new HashMap<>();

    /// Makes the passwords as a user does.
    public Compose(Sandbox host) throws Exception {
        this.host = host;
        host.start(Checkout.ROOT.resolve("deploy/compose/new-env")).await().assertSuccess();
        services = new JsonMapper().readTree(config().assertSuccess().out()).required("services");
    }

    /// `docker-compose config`, which needs no engine.
    public Outcome config() throws Exception {
        String file = Checkout.ROOT.resolve("docker-compose.yml").toString();
        return host.start(Checkout.tool("docker-compose"), "-f", file, "--env-file=.env", "config", "--format=json")
                .await();
    }

    public JsonNode services() {
        return services;
    }

    /// Gives a variable another value, in the services that have it.
    public void override(String variable, String value) {
        assertThat(services.findValues(variable)).as(variable).isNotEmpty();
        overrides.put(variable, value);
    }

    public String variable(String service, String name) {
        return overrides.getOrDefault(name, environment(service).required(name).asString());
    }

    /// Starts a service of strew's own image from the checkout, on free ports.
    public Child start(String service) throws Exception {
        Checkout.build();
        JsonNode definition = services.required(service);
        Sandbox container = dataVolume(definition);
        environment(service).propertyNames().forEach(name -> container.set(name, variable(service, name)));
        Path entrypoint = Path.of(definition.required("entrypoint").required(0).asString());
        return container.start(
                Checkout.ROOT.resolve(Path.of("/opt/strew").relativize(entrypoint)),
                definition
                        .required("command")
                        .valueStream()
                        .map(word -> word.asString().replaceAll("^0\\.0\\.0\\.0:\\d+$", "127.0.0.1:0"))
                        .toArray(String[]::new));
    }

    /// `docker compose exec SERVICE strew ...`, for a service that has been started.
    public Outcome exec(String service, String... arguments) throws Exception {
        return dataVolume(services.required(service)).strew(arguments);
    }

    /// Starts nginx on the template that the service mounts, filled in as its image does.
    public Child startNginx(String service) throws Exception {
        Path template =
                Path.of(services.required(service).at("/volumes/0/source").asString());
        return Nginx.start(
                host,
                VARIABLE.matcher(Files.readString(template)).replaceAll(found -> variable(service, found.group(1))));
    }

    private JsonNode environment(String service) {
        return services.required(service).path("environment");
    }

    private Sandbox dataVolume(JsonNode service) throws IOException {
        for (JsonNode mount : service.required("volumes")) {
            if (mount.required("target").asString().equals("/data")) {
                return volumes.computeIfAbsent(mount.required("source").asString(), _ -> {
                    var volume = new Sandbox();
                    host.own(volume::close);
                    return volume;
                });
            }
        }
        throw new IOException("Nothing is mounted at /data: " + service);
    }
}
