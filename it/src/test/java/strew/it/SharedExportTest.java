package strew.it;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.it.harness.Cluster;
import strew.it.harness.Eventually;
import strew.it.harness.Gateway;
import strew.it.harness.Sandbox;

/// One export serves all the gateways of a store.
class SharedExportTest {
    private static final String RETIRE = "{\"kind\": \"key-retire\"}";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @Test
    void anExportOnOneGatewayCountsOnTheOthersUntilTheyChange() throws Exception {
        var cluster = new Cluster(sandbox);
        Gateway second = cluster.gateway(1);
        Gateway third = cluster.gateway(2);
        Path config = cluster.directory(1).resolve("strew.toml");
        // Gateways may differ in such settings.
        String own = Files.readString(config).replace("name = 'a'\n", "name = 'a'\ncost = 2\n");
        Files.writeString(config, own);
        assertThat(second.admin().runJob(RETIRE).path("error").asString("")).contains("has not been exported");

        sandbox.strew("export", "saved", "--dir", cluster.directory(0).toString())
                .assertSuccess();
        awaitAlerts(second, "export_needed", false);
        awaitAlerts(third, "export_needed", false);

        Files.writeString(config, "[[pool]]\nname = 'more'\nclouds = ['a', 'b', 'c']\nk = 2\n", APPEND);
        awaitAlerts(second, "have changed since the last export", true);
        awaitAlerts(second, "The other gateways run with other clouds", true);
        Files.writeString(config, own);
        second.admin().complete(RETIRE);

        Eventually.until("the expelled gateway is back", () -> third.log().contains("has joined again"));
        second.admin().complete("{\"kind\": \"key-replace\"}");
        awaitAlerts(third, "not the store's newest recovery key", true);
        assertThat(second.admin().runJob(RETIRE).path("error").asString(""))
                .contains("No export holds the present key");
    }

    private static void awaitAlerts(Gateway gateway, String mention, boolean present) throws Exception {
        Eventually.until(
                "the alerts %s %s".formatted(present ? "say" : "do not say", mention),
                () -> gateway.admin().get("/v1/alerts").toString().contains(mention) == present);
    }
}
