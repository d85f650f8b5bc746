package strew.it.harness;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/// The console in a tab of its own. Things are found as a person finds them, by their roles and labels.
public final class ConsoleTab implements AutoCloseable {
    private final Page page;
    private final List<String> requested = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();

    public ConsoleTab(Browser browser, URI address) {
        this(browser, address, new Browser.NewPageOptions());
    }

    public ConsoleTab(Browser browser, URI address, Browser.NewPageOptions options) {
        page = browser.newPage(options);
        page.onRequest(request -> requested.add(request.url()));
        page.onPageError(faults::add);
        page.onConsoleMessage(message -> {
            // Every 4xx is logged too, and the tests cause those on purpose.
            if (message.type().equals("error") && !message.text().startsWith("Failed to load resource")) {
                faults.add(message.text());
            }
        });
        page.navigate(address.toString());
    }

    public Page page() {
        return page;
    }

    /// Every URL that the page has asked for.
    public List<String> requested() {
        return requested;
    }

    /// Uncaught exceptions, and what the Content-Security-Policy refused.
    public List<String> faults() {
        return faults;
    }

    public void signIn(String token) {
        field("Admin token").fill(token);
        field("Admin token").press("Enter");
    }

    /// Signs in, and waits for the overview.
    public void enter(String token) {
        signIn(token);
        region("Health").waitFor();
    }

    /// Follows the links of these names in turn, beginning with one in the menu.
    public void go(String section, String... links) {
        section(section).click();
        for (String link : links) {
            link(link).click();
        }
    }

    public Locator section(String name) {
        return page.locator(".side").getByText(name);
    }

    public Locator link(String name) {
        return named(AriaRole.LINK, name).first();
    }

    public Locator dialog() {
        return page.getByRole(AriaRole.DIALOG);
    }

    public Locator toast() {
        return page.locator(".toasts");
    }

    /// The newest job whose entry has this text.
    public Locator job(String text) {
        return page.locator(".jobs > li")
                .filter(new Locator.FilterOptions().setHasText(Pattern.compile(text)))
                .first();
    }

    public Locator row(String text) {
        return rows().filter(new Locator.FilterOptions().setHasText(text));
    }

    public Locator field(String label) {
        return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true));
    }

    public Locator button(String name) {
        return named(AriaRole.BUTTON, name);
    }

    public Locator region(String name) {
        return named(AriaRole.REGION, name);
    }

    public Locator alert() {
        return page.getByRole(AriaRole.ALERT);
    }

    public Locator main() {
        return page.getByRole(AriaRole.MAIN);
    }

    public Locator rows() {
        return page.locator("tbody tr");
    }

    @Override
    public void close() {
        page.close();
    }

    private Locator named(AriaRole role, String name) {
        return page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true));
    }
}
