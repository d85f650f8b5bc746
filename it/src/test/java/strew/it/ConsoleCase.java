package strew.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import strew.it.harness.Browsers;
import strew.it.harness.ConsoleTab;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;

/// The base of the tests that drive one server's console in Chromium. Each case leaves the store as healthy as it found
/// it.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ConsoleCase {
    @AutoClose
    final Sandbox sandbox = new Sandbox();

    final Layout layout = new Layout(sandbox);
    Browser browser;
    Gateway gateway;
    ConsoleTab tab;

    @BeforeAll
    void startBrowser() throws Exception {
        PlaywrightAssertions.setDefaultAssertionTimeout(30_000);
        browser = new Browsers(sandbox).chromium();
    }

    @BeforeEach
    void openTab() {
        tab = new ConsoleTab(browser, gateway.adminUrl());
    }

    @AfterEach
    void thePageKeptToItsOriginAndTheTokenOutOfUrlsAndLogs() throws Exception {
        tab.close();
        assertThat(tab.faults()).isEmpty();
        assertThat(tab.requested())
                .isNotEmpty()
                .allMatch(url -> url.startsWith(gateway.adminUrl() + "/"))
                .noneMatch(url -> url.contains(gateway.adminToken()));
        assertThat(gateway.log() + gateway.greeting()).doesNotContain(gateway.adminToken());
    }

    void signIn() {
        tab.enter(gateway.adminToken());
    }

    /// In `body`, a single quote stands for a double one.
    void call(int status, String method, String path, String body) throws Exception {
        gateway.admin().call(status, method, path, body.replace('\'', '"'));
    }

    /// Starts the server again at the same address.
    void serveAgain() throws Exception {
        gateway = sandbox.serve("--admin-listen", gateway.adminUrl().getAuthority());
    }
}
