package strew.it;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.it.harness.Gateway.BUCKET;
import static strew.it.harness.Samples.KIB;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;
import strew.it.harness.CloudFolder;
import strew.it.harness.Samples;
import strew.it.harness.Sandbox;
import strew.testbed.BlockedFolders;
import tools.jackson.databind.json.JsonMapper;

/// The console's frame, and its pages for policies, users and the bill.
@Order(1)
class ConsoleTest extends ConsoleCase {
    private static final int PACKS = 20;

    @BeforeAll
    void start() throws Exception {
        // Without the optimising compiler, making the first RSA key for a rekey takes many seconds.
        sandbox.useJavaOptions(Sandbox.SMALL_HEAP);
        layout.fourFolders(3).pool("wide", 2, "b", "c", "d");
        for (String cloud : CloudFolder.NAMES) {
            layout.add(cloud, "kit_path = '%s'".formatted(layout.folder(cloud).root()));
        }
        gateway = layout.serveNewStore();
        for (int i = 0; i < 2 * PACKS; i++) {
            gateway.put("object/" + i, Samples.random(i % PACKS, 8 * KIB));
        }
        post("/v1/users", Map.of("name", "analyst", "attributes", List.of("finance", "eu")));
        post("/v1/users", Map.of("name", "auditor", "attributes", List.of("finance")));
    }

    @Test
    void theGreetingLeadsInAndAWrongTokenDoesNot() throws Exception {
        tab.page().navigate(inGreeting("The web console is at (\\S+)"));
        tab.signIn("wrong");
        assertThat(tab.alert()).containsText("The admin token is wrong");
        tab.signIn("né ici");
        assertThat(tab.alert()).containsText("not an admin token");

        tab.signIn(Files.readString(Path.of(inGreeting("token, which is kept in (\\S+)\\.")))
                .strip());
        assertThat(tab.region("Health")).isVisible();
        tab.page().reload();
        tab.button("Sign out").click();
        tab.page().reload();
        assertThat(tab.field("Admin token")).isFocused();
    }

    @Test
    void aReadOnlyTokenOnlyLooksUntilItIsRevoked() throws Exception {
        tab.signIn(gateway.admin()
                .call(201, "POST", "/v1/tokens", "{\"name\": \"viewer\", \"read_only\": true}")
                .get("token")
                .asString());
        tab.go("Buckets", BUCKET);
        assertThat(tab.button("Save policy")).isDisabled();
        assertThat(tab.button("Rekey…")).isDisabled();

        gateway.admin().call(204, "DELETE", "/v1/tokens/viewer", "");
        assertThat(tab.main()).containsText("Your token has been revoked");
        assertThat(tab.page().content()).doesNotContain(BUCKET);
    }

    @Test
    void aFailedJobIsAnAlert() throws Exception {
        String error = gateway.admin()
                .runJob("{\"kind\": \"bucket-move\", \"bucket\": \"" + BUCKET + "\", \"pool\": \"<i>none\"}")
                .get("error")
                .asString();
        signIn();
        assertThat(tab.region("Alerts")).containsText("The job \"bucket-move test-bucket\" failed at");
        tab.go("Jobs");
        assertThat(newestJob()).containsText("Move of test-bucket to <i>noneFailed");
        assertThat(newestJob()).containsText(error.replace("`", ""));
    }

    @Test
    void theChartAndTheBillShowTheStoresFigures() throws Exception {
        signIn();
        Locator chart = tab.region("Size over time");
        assertThat(chart).containsText("Logical 320 KiB");
        double floor = coordinate(chart.locator("line.cursor"), "y2");
        double logical = floor - coordinate(chart.locator("circle.logical"), "cy");
        double stored = floor - coordinate(chart.locator("circle.stored"), "cy");
        var status = gateway.admin().status();
        assertThat(Math.round(status.get("logical_bytes").asLong() * stored / logical))
                .isEqualTo(status.get("stored_bytes").asLong());

        // The store samples once an hour, which no test can wait for.
        tab.page().route("**/v1/history", route -> route.fulfill(new Route.FulfillOptions().setBody("""
                {"samples": [{"time": "2030-01-01T12:00:00Z", "logical_bytes": 1024, "stored_bytes": 2048},
                             {"time": "2030-03-01T12:00:00Z", "logical_bytes": 3145728, "stored_bytes": 4096},
                             {"time": "2030-03-02T12:00:00Z", "logical_bytes": 5242880, "stored_bytes": 8192}]}
                """)));
        tab.button("Refresh").click();
        assertThat(chart).containsText("Logical 5 MiB");
        chart.locator("figure").press("Home");
        assertThat(chart).containsText("Logical 1 KiB");
        tab.button("Week").click();
        chart.locator("figure").press("Home");
        assertThat(chart).containsText("Logical 3 MiB");

        Files.writeString(
                sandbox.dataDirectory().resolve("prices.toml"),
                "date = '2020-01-01'\n[[price]]\nname = 'directory'\nclouds = ['a']\nstorage = 1000\n");
        tab.go("Cost");
        assertThat(tab.main()).containsText("The prices of cloud a are over a year old, from 2020-01-01.");
        assertThat(tab.main()).containsText(Pattern.compile("Saved[12]\\d\\d[.\\d]* KiB"));
        assertThat(tab.region("By bucket, in USD").locator("tbody tr").first())
                .containsText(Pattern.compile("test-bucket2\\d\\d[.\\d]* KiB"));

        tab.button("Prices…").first().click();
        tab.field("Storage, for a GiB and a month").fill("1000000");
        tab.button("Save").click();
        assertThat(tab.row("as entered")).hasCount(1);
        assertThat(tab.main()).not().containsText("prices of cloud a");
        double total = gateway.admin().get("/v1/cost").at("/deduplicated/total").asDouble();
        assertThat(total).isGreaterThan(50);
        assertThat(tab.main()).containsText(String.format(Locale.ROOT, "This store%.2f USD", total));
    }

    @Test
    void aDraftIsPreviewedAndOnlySavedWhenAsked() throws Exception {
        post("/v1/buckets", Map.of("name", "ledgers"));
        String policy = "/v1/buckets/ledgers/policy";
        signIn();
        tab.go("Buckets", "ledgers");
        Locator read = tab.field("Who may read");

        read.fill("\"🌍\" or (finance, eu)");
        assertThat(tab.region("Policy").locator("mark")).hasText(",");
        tab.button("Save policy").click();
        assertThat(read).isFocused();
        assertThat(read).hasJSProperty("selectionStart", "\"🌍\" or (finance".length());

        read.fill("finance or fniance");
        assertThat(tab.rows()).hasText(new String[] {"analystGainsNoGainsFormula", "auditorGainsNoGainsFormula"});
        assertThat(tab.region("Who it admits")).containsText("No user has fniance");
        assertThat(gateway.admin().get(policy).get("read").isNull()).isTrue();
        tab.button("Save policy").click();
        assertThat(tab.rows()).hasText(new String[] {"analystYesNoYesFormula", "auditorYesNoYesFormula"});

        read.fill("finance AND eu");
        assertThat(tab.rows()).hasText(new String[] {"analystYesNoYesFormula", "auditorLosesNoLoses"});
        tab.button("Save policy").click();
        assertThat(tab.dialog().locator("tbody tr")).hasText("auditorLosesNoLoses");
        tab.button("Take access").click();
        assertThat(read).hasValue("finance and eu");
        assertThat(gateway.admin().get(policy).get("read").asString()).isEqualTo("finance and eu");

        tab.button("Rekey…").click();
        tab.page().getByLabel("Every object").check();
        tab.button("Rekey").click();
        assertThat(newestJob()).containsText("Active rekey of ledgersDone");
    }

    @Test
    void aBucketIsMovedAndPublishedAndAKitRestoresItUntilItIsRevoked() throws Exception {
        post("/v1/users", Map.of("name", "holder"));
        post("/v1/buckets", Map.of("name", "papers", "owner", "holder"));
        gateway.s3().putObject(put -> put.bucket("papers").key("will"), RequestBody.fromString("all to the cat"));
        signIn();
        assertThat(tab.region("Health")).containsText("The least safe pool");
        tab.go("Buckets", "papers");
        tab.button("Move…").click();
        assertThat(tab.field("To pool")).hasText("wide: any 2 of b, c, d");
        tab.button("Move").click();
        assertThat(tab.job("Move of papers to wide")).containsText("Done");
        tab.go("Buckets", "papers");
        assertThat(tab.main()).containsText("in pool wide");
        tab.button("Publish…").click();
        tab.button("Publish").click();
        assertThat(tab.job("Publishing papers")).containsText("Done");

        tab.go("Users", "holder");
        tab.button("New kit…").click();
        tab.button("Make kit").click();
        tab.page().waitForDownload(tab.button("Save the kit")::click).saveAs(sandbox.path("kit.toml"));
        tab.button("Done").click();
        sandbox.strew("restore", "--kit", "kit.toml", "s3://papers", "restored").assertSuccess();
        assertThat(sandbox.path("restored/will")).hasContent("all to the cat");

        tab.button("Revoke…").click();
        tab.button("Revoke").click();
        assertThat(tab.toast()).containsText("it still opens what is now in papers");
        assertThat(tab.region("Restore kits")).containsText("No kits");
    }

    @Test
    void aUserIsAddedChangedAndRemoved() throws Exception {
        signIn();
        tab.go("Users");
        tab.button("Add user").click();
        tab.page().keyboard().type("analyst\n");
        assertThat(tab.alert()).containsText("analyst");
        tab.field("Name").fill("ana\u200Blyst");
        tab.button("Add").click();
        assertThat(tab.alert()).containsText("characters that cannot be seen");
        tab.field("Name").fill("backup");
        tab.field("Attributes").fill("machine, us");
        tab.field("Email").fill("not an address");
        tab.button("Add").click();
        assertThat(tab.alert()).containsText("name@example.org");
        call(200, "PUT", "/v1/users/analyst/email", "{'email': 'desk@example.org'}");
        tab.field("Email").fill("Desk@example.org");
        tab.button("Add").click();
        assertThat(tab.alert()).containsText("User analyst has that email address");
        tab.field("Email").fill("");
        tab.button("Add").click();
        try (S3Client first = clientOfShownKeys()) {
            first.createBucket(request -> request.bucket("nightly"));
        }

        post("/v1/buckets", Map.of("name", "states"));
        call(200, "PUT", "/v1/buckets/states/policy", "{'read': 'us'}");
        tab.go("Users", "backup");
        tab.button("Change…").click();
        tab.field("us").uncheck();
        tab.field("Give").fill("asia");
        tab.button("Save").click();
        assertThat(tab.dialog().locator(".chip")).hasText("states");
        tab.button("Take access").click();
        assertThat(tab.region("Attributes").locator("bdi")).hasText(new String[] {"asia", "machine"});

        tab.button("New access key…").click();
        tab.button("Make key").click();
        try (S3Client second = clientOfShownKeys()) {
            assertThat(second.listBuckets().buckets()).hasSize(1);
            Locator keys = tab.region("Access keys").locator("tbody tr");
            assertThat(keys).hasCount(2);
            tab.button("Delete…").first().click();
            tab.button("Delete key").click();
            assertThat(keys).hasCount(1);
            assertThat(tab.region("Buckets")).containsText("nightlyYesYesOwner");

            second.putObject(put -> put.bucket("nightly").key("k").acl("public-read"), RequestBody.fromString("1234"));
            call(200, "PUT", "/v1/tenants/auditor/quota", "{'quota_bytes': 3}");
            long version = keyVersionOf("nightly");
            tab.button("Remove user…").click();
            tab.field("Give their buckets to").fill("auditor");
            tab.button("Next").click();
            assertThat(tab.dialog()).containsText("auditor gets nightly");
            assertThat(tab.dialog()).containsText("Bucket nightly stays open to everyone");
            assertThat(tab.dialog()).containsText("Tenant auditor would hold 4 B, over its quota of 3 B");
            tab.button("Remove").click();
            assertThat(tab.page().getByRole(AriaRole.STATUS))
                    .containsText("backup is removed. The buckets that they read are rekeyed.");
            assertThat(keyVersionOf("nightly")).isGreaterThan(version);
            assertThatThrownBy(second::listBuckets).isInstanceOf(S3Exception.class);
        }
    }

    @Test
    void aPendingUsersKeysAreShownAndThenTheOutcome() throws Exception {
        signIn();
        tab.go("Users");
        tab.button("Add user").click();
        tab.field("Name").fill("late");
        Locator dialog = tab.page().getByRole(AriaRole.DIALOG);
        try (var _ = new BlockedFolders(
                layout.folder("a").root().resolve("journal"),
                layout.folder("b").root().resolve("journal"))) {
            tab.button("Add").click();
            assertThat(dialog).containsText("The change is pending");
        }
        assertThat(dialog).containsText("has taken effect");
        try (S3Client client = clientOfShownKeys()) {
            assertThat(client.listBuckets().buckets()).isEmpty();
        }
        gateway.admin().call(200, "DELETE", "/v1/users/late", "");
    }

    @Test
    void aWatchIsSetAndRemoved() throws Exception {
        signIn();
        tab.go("Buckets", BUCKET);
        tab.button("Watch…").click();
        tab.field("Hours").fill("1.5");
        tab.field("Prefix").fill("object/");
        tab.field("Least size in bytes").fill("2048");
        tab.button("Save").click();
        assertThat(tab.region("Watch")).containsText("Overdue after1h30mPrefixobject/Least size2 KiB");
        tab.button("Change…").click();
        assertThat(tab.field("Hours")).hasValue("1.5");
        tab.field("Hours").fill("");
        tab.button("Save").click();
        assertThat(tab.region("Watch")).containsText("Not watched");
    }

    @Test
    void hostileNamesStayText() throws Exception {
        String name = "<img src=x onerror=alert(1)>\n\"it's\" &amp; a/b?c#d%41";
        String attribute = "</td><script>alert(2)</script>";
        post("/v1/users", Map.of("name", name, "attributes", List.of(attribute)));
        post("/v1/buckets", Map.of("name", "hostile", "owner", name));
        signIn();
        tab.go("Users");
        Locator link = tab.rows().first().locator("a");
        assertThat(link).hasJSProperty("textContent", name);
        link.click();
        assertThat(tab.region("Attributes")).containsText(attribute);
        assertThat(tab.main().locator("h1")).hasJSProperty("textContent", name);

        tab.go("Buckets", "hostile");
        assertThat(tab.region("Who it admits").locator("a")).hasJSProperty("textContent", name);
        tab.field("Who may write").fill(attribute);
        assertThat(tab.region("Policy").locator(".fault code")).containsText("</td><script>");
        assertThat(tab.main().locator("img, script")).hasCount(0);

        tab.main().locator(".stats a").click();
        tab.button("Leave").click();
        tab.region("Attributes").waitFor();
        tab.button("Remove user…").click();
        tab.button("Next").click();
        tab.button("Remove").click();
        assertThat(tab.page().getByRole(AriaRole.STATUS)).containsText(name);
        assertThat(gateway.admin().get("/v1/buckets/hostile").get("owner").asString())
                .isEqualTo("root");
    }

    @Test
    void longListsArePaged() throws Exception {
        for (int i = 10; i < 40; i++) {
            post("/v1/buckets", Map.of("name", "zone-" + i));
        }
        List<String> names = gateway.admin().get("/v1/buckets").findValuesAsString("name");
        signIn();
        tab.go("Buckets");
        Locator links = tab.rows().locator("td:first-child a");
        assertThat(links).hasText(names.subList(0, 25).toArray(String[]::new));
        tab.button("Next").click();
        assertThat(links).hasText(names.subList(25, names.size()).toArray(String[]::new));
        assertThat(tab.button("Next")).isDisabled();
        links.first().click();
        tab.region("Watch").waitFor();
        tab.page().goBack();
        assertThat(links.first()).hasText(names.get(25));
        tab.button("Previous").click();
        assertThat(links).hasCount(25);
        assertThat(tab.main()).containsText(names.size() + " buckets");

        tab.field("Search").fill("ZONE-2");
        assertThat(tab.main()).containsText("10 buckets");
        tab.link("zone-27").click();
        tab.region("Watch").waitFor();
        tab.page().goBack();
        assertThat(tab.field("Search")).hasValue("ZONE-2");
        assertThat(links).hasCount(10);
    }

    @Test
    void aGatewayThatIsAwayIsSaidToBeUntilItIsBack() throws Exception {
        tab.enter(gateway.admin()
                .call(201, "POST", "/v1/tokens", "{\"name\": \"named\"}")
                .get("token")
                .asString());
        gateway.stop();
        try {
            tab.button("Refresh").click();
            assertThat(tab.alert().first()).containsText("What you see may be out of date");
        } finally {
            serveAgain();
        }
        assertThat(tab.page().locator(".banner")).isEmpty();

        // A real start is over too soon for a reload to be sure to meet it.
        tab.page()
                .route(
                        "**/v1/caller",
                        route -> route.fulfill(new Route.FulfillOptions()
                                .setStatus(503)
                                .setBody("{\"code\": \"unavailable\", \"detail\": \"The server is starting.\"}")));
        tab.page().reload();
        assertThat(tab.main()).containsText("The server is starting. The console tries again.");
        tab.page().unroute("**/v1/caller");
        assertThat(tab.region("Health")).containsText("4 of 4 clouds are up");
    }

    private long keyVersionOf(String bucket) throws Exception {
        return gateway.admin().get("/v1/buckets/" + bucket).get("key_version").asLong();
    }

    private void post(String path, Map<String, Object> body) throws Exception {
        gateway.admin().call(201, "POST", path, JsonMapper.shared().writeValueAsString(body));
    }

    private String inGreeting(String pattern) {
        return Pattern.compile(pattern)
                .matcher(gateway.greeting())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    private Locator newestJob() {
        return tab.page().locator(".jobs > li").first();
    }

    private S3Client clientOfShownKeys() {
        var keys = AwsBasicCredentials.create(
                tab.field("Access key").inputValue(), tab.field("Secret key").inputValue());
        tab.button("Done").click();
        return gateway.s3As(keys);
    }

    private static double coordinate(Locator shape, String attribute) {
        return Double.parseDouble(shape.getAttribute(attribute));
    }
}
