package strew.it.harness;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType.LaunchOptions;
import com.microsoft.playwright.Playwright;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/// Headless browsers, with new profiles. They end with their sandbox, and only one thread at a time may use them.
public final class Browsers {
    private static final List<String> QUIET = List.of(
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    private final Playwright playwright;
    private final Map<String, String> environment;

    public Browsers(Sandbox sandbox) throws IOException {
        environment = Map.of("HOME", sandbox.path("home").toString(), "PATH", "/usr/bin:/bin");
        // Playwright keeps its first environment for the whole process, so this one names nothing in the sandbox.
        playwright = Playwright.create(new Playwright.CreateOptions()
                .setEnv(Map.of(
                        "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD",
                        "1",
                        "PLAYWRIGHT_NODEJS_PATH",
                        Checkout.tool("node").toString())));
        sandbox.own(playwright::close);
    }

    /// The distribution's own, which is driven through WebDriver BiDi. It resolves no name.
    public Browser firefox() throws IOException {
        return playwright
                .firefox()
                .launch(new LaunchOptions()
                        .setChannel("moz-firefox")
                        .setExecutablePath(Checkout.tool("firefox"))
                        .setFirefoxUserPrefs(Map.of("network.dns.disabled", true, "network.proxy.type", 0))
                        .setEnv(environment));
    }

    public Browser chromium() throws IOException {
        return playwright
                .chromium()
                .launch(new LaunchOptions()
                        .setExecutablePath(Checkout.tool("chromium"))
                        .setArgs(QUIET)
                        .setEnv(environment)
                        // Chromium's own sandbox refuses to start as root.
                        .setChromiumSandbox(new UnixSystem().getUid() != 0));
    }
}
