package strew.it;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.it.harness.Gateway.BUCKET;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import strew.it.harness.Authority;
import strew.it.harness.Browsers;
import strew.it.harness.Cluster;
import strew.it.harness.ConsoleTab;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Nginx;
import strew.it.harness.Sandbox;

/// The console's main paths in each kind of browser, with every request sent to the next of three gateways.
@Order(1)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConsoleAnywhereTest {
    private static final List<String> SECTIONS =
            List.of("Overview", "Buckets", "Users", "Tenants", "Jobs", "Cost", "Tokens", "Audit");

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private Browsers browsers;
    private Browser chromium;
    private Cluster cluster;
    private URI balancer;

    @BeforeAll
    void start() throws Exception {
        PlaywrightAssertions.setDefaultAssertionTimeout(30_000);
        browsers = new Browsers(sandbox);
        chromium = browsers.chromium();
        cluster = new Cluster(sandbox);
        balancer = Nginx.balance(
                sandbox, cluster.all().stream().map(Gateway::adminUrl).toList());
    }

    @Test
    void inFirefox() throws Exception {
        try (Browser firefox = browsers.firefox();
                var tab = new ConsoleTab(firefox, balancer)) {
            tab.enter(token());
            walkTheMainPaths(tab, "firefox", Locator::click);
        }
    }

    @Test
    void onAPhone() {
        var phone = new Browser.NewPageOptions()
                .setViewportSize(360, 740)
                .setIsMobile(true)
                .setHasTouch(true);
        try (var tab = new ConsoleTab(chromium, balancer, phone)) {
            tab.enter(token());
            walkTheMainPaths(tab, "phone", control -> {
                assertFits(tab);
                control.tap();
            });
            for (String section : SECTIONS) {
                tab.section(section).tap();
                assertThat(tab.main().locator("h1")).hasText(section);
                assertThat(tab.main().locator(".loading")).hasCount(0);
                assertFits(tab);
            }
        }
    }

    @Test
    void fromTheKeyboard() {
        try (var tab = new ConsoleTab(chromium, balancer)) {
            assertThat(tab.field("Admin token")).isFocused();
            tab.page().keyboard().type(token() + "\n");
            walkTheMainPaths(tab, "keyboard", control -> {
                control.waitFor();
                for (int presses = 0; !(boolean) control.evaluate("it => it === document.activeElement"); presses++) {
                    assertThat(presses)
                            .as("presses of Tab to reach %s", control)
                            .isLessThan(80);
                    tab.page().keyboard().press("Tab");
                }
                if (!(boolean) control.evaluate("it => it.matches('input')")) {
                    tab.page().keyboard().press("Enter");
                }
            });
        }
    }

    @Test
    void overTls() throws Exception {
        try (var other = new Sandbox()) {
            new Layout(other).fourFolders(3).write();
            Authority.create(other).issue("IP:127.0.0.1");
            Gateway gateway = other.serve("--tls-cert", "chain.pem", "--tls-key", "key.pem");
            assertThat(gateway.adminUrl()).hasScheme("https");
            var trusting = new Browser.NewPageOptions().setIgnoreHTTPSErrors(true);
            try (var tab = new ConsoleTab(chromium, gateway.adminUrl(), trusting)) {
                tab.enter(gateway.adminToken());
                assertThat(tab.region("Getting started").locator("li")).hasCount(3);
                tab.button("Add a machine…").click();
                tab.field("Name").fill("first");
                tab.button("Add").click();
                assertThat(tab.field("Lines to paste").inputValue()).contains("https://127.0.0.1");
                tab.button("Done").click();
                assertThat(tab.region("Getting started").locator("li")).hasCount(2);
                assertThat(tab.faults()).isEmpty();
            }
        }
    }

    /// Adds a machine, undoes a delete, downloads the file, and scrubs. `use` presses a control, or enters a field.
    private void walkTheMainPaths(ConsoleTab tab, String name, Consumer<Locator> use) {
        assertThat(tab.region("Health")).containsText("1 more cloud can be lost");
        use.accept(tab.section("Users"));
        use.accept(tab.button("Add a machine…"));
        use.accept(tab.field("Name"));
        tab.page().keyboard().type(name);
        use.accept(tab.button("Add"));
        assertThat(tab.field("Lines to paste").inputValue()).contains("s3://" + name);
        use.accept(tab.button("Done"));

        Gateway gateway = cluster.gateway(1);
        gateway.put(name, name.getBytes(StandardCharsets.UTF_8));
        gateway.delete(name);
        use.accept(tab.section("Buckets"));
        use.accept(tab.link(BUCKET));
        use.accept(tab.link("History"));
        use.accept(tab.row(name).getByText("Undo…"));
        use.accept(tab.button("Preview"));
        assertThat(tab.dialog()).containsText(name + "Restore");
        use.accept(tab.button("Rewind"));
        assertThat(tab.job("Rewind")).containsText("Restored 1 key");

        use.accept(tab.button("Scrub…"));
        use.accept(tab.button("Start scrub"));
        assertThat(tab.page().locator(".jobs > li").first()).containsText("found no damage");

        use.accept(tab.section("Buckets"));
        use.accept(tab.row(BUCKET).getByText("Files"));
        assertThat(tab.page()
                        .waitForDownload(() -> use.accept(tab.row(name).getByText("Download")))
                        .path())
                .hasContent(name);
        assertThat(tab.faults()).isEmpty();
    }

    private static void assertFits(ConsoleTab tab) {
        assertThat((int) tab.page().evaluate("document.documentElement.scrollWidth"))
                .as("the width of %s", tab.page().url())
                .isLessThanOrEqualTo(360);
    }

    private String token() {
        return cluster.gateway(0).adminToken();
    }
}
