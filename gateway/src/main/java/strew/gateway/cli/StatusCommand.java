package strew.gateway.cli;

import static strew.gateway.admin.api.MonitorApi.ALERTS;
import static strew.gateway.admin.api.MonitorApi.TEST_WEBHOOK;
import static strew.gateway.config.Units.formatSize;
import static strew.store.Plurals.count;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import strew.gateway.admin.api.AdminClient;
import strew.gateway.admin.api.Json;
import strew.gateway.admin.api.MonitorApi.Alerts;
import strew.gateway.admin.api.MonitorApi.Delivery;
import strew.gateway.admin.api.MonitorApi.Status;
import strew.gateway.cli.options.JsonOption;
import strew.gateway.cli.output.ProtectionText;
import strew.gateway.monitor.Alert;
import strew.gateway.terminal.Columns;
import strew.gateway.terminal.CommandException;
import strew.gateway.terminal.ErrorMessages;
import strew.gateway.terminal.Text;
import strew.store.History.Summary;
import strew.store.StoreStatus;
import strew.store.StoreStatus.CloudStatus;
import strew.store.StoreStatus.KeySourceStatus;
import strew.store.StoreStatus.PoolStatus;

/// `strew status`.
@Command(name = "status", description = "Show what the running server stores, and how its clouds are.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {

    @ParentCommand
    private Main main;

    @ArgGroup
    private Mode mode = new Mode();

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    /// `problem` says why no server answered.
    private record Checked(boolean ok, @Nullable String problem, List<Alert> alerts, List<String> warnings) {}

    static final class Mode {
        @Option(names = "--check", description = "Print only the alerts. Fail if one fires, or no server runs.")
        private boolean check;

        @Option(names = "--test-webhook", description = "Have the server post a test to its webhook.")
        private boolean testWebhook;
    }

    @Override
    public Integer call() throws IOException {
        if (mode.check) {
            return check();
        }
        AdminClient server = main.server();
        if (mode.testWebhook) {
            Delivery delivery = server.call("POST", TEST_WEBHOOK, null, Delivery.class);
            if (json) {
                System.out.println(JsonOption.text(delivery));
                return delivery.delivered() ? ExitCode.OK : ExitCode.SOFTWARE;
            }
            if (!delivery.delivered()) {
                throw new CommandException(String.valueOf(delivery.problem()));
            }
            System.out.println("The webhook took the test.");
        } else if (json) {
            System.out.println(Json.MAPPER.writeValueAsString(server.status()));
        } else {
            Status status = server.status();
            print(report(status.store(), status.olderVersions(), status.history()));
            List<String> alerted = status.alerts().stream().map(Alert::message).toList();
            print(status.store().warnings().stream()
                    .filter(warning -> !alerted.contains(warning))
                    .map(warning -> "Warning: " + warning)
                    .toList());
            print(lines(status.alerts()));
        }
        return ExitCode.OK;
    }

    /// An unreachable server is reported on standard output like an alert, since monitoring tools show only that
    /// stream.
    private int check() {
        Alerts firing;
        try {
            firing = main.server().get(ALERTS, Alerts.class);
        } catch (IOException | CommandException e) {
            String why = ErrorMessages.sentence(e);
            print(List.of(json ? JsonOption.text(new Checked(false, why, List.of(), List.of())) : why));
            return ExitCode.SOFTWARE;
        }
        List<String> alerts = lines(firing.alerts());
        if (json) {
            print(List.of(JsonOption.text(new Checked(alerts.isEmpty(), null, firing.alerts(), firing.warnings()))));
            return alerts.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
        if (!alerts.isEmpty()) {
            print(alerts);
            return ExitCode.SOFTWARE;
        }
        var line = new StringBuilder("No alert is firing.");
        firing.warnings().forEach(warning -> line.append(' ').append(warning));
        print(List.of(line.toString()));
        return ExitCode.OK;
    }

    private static List<String> lines(List<Alert> alerts) {
        return alerts.stream()
                .map(alert -> "Alert %s: %s".formatted(alert.name(), alert.message()))
                .toList();
    }

    private static void print(List<String> lines) {
        lines.forEach(line -> System.out.println(Text.printable(line.stripTrailing())));
    }

    private static List<String> report(StoreStatus status, long older, Summary history) {
        List<String> lines = new ArrayList<>();
        lines.add("Objects  %,d%s, holding %s"
                .formatted(
                        status.objects() - older,
                        older == 0 ? "" : " with " + count(older, "older version"),
                        formatSize(status.logicalBytes())));
        lines.add("Stored   %s on all clouds together".formatted(formatSize(status.storedBytes())));
        lines.add("History  %s, holding %s, back to %s%s"
                .formatted(
                        count(history.versions(), "version"),
                        formatSize(history.logicalBytes()),
                        Columns.time(history.earliest().plusMillis(999)), // Rounded up, to be a time that it reaches.
                        history.storedBytes() == null
                                ? ""
                                : "; at the last collection it took %s of what is stored"
                                        .formatted(formatSize(history.storedBytes()))));
        lines.add("Packs    %,d, of which %,d degraded".formatted(status.packs(), status.degradedPacks()));
        lines.addAll(ProtectionText.lines(status.protection()));
        lines.add("");
        int width = status.clouds().stream()
                .mapToInt(cloud -> cloud.name().length())
                .max()
                .orElse(1);
        for (CloudStatus cloud : status.clouds()) {
            lines.add("Cloud %s  %-4s %10s  %s"
                    .formatted(
                            cloud.name() + " ".repeat(width - cloud.name().length()),
                            cloud.up() ? "up" : "DOWN",
                            formatSize(cloud.storedBytes()),
                            cloud.problem() == null ? "" : cloud.problem()));
        }
        lines.add("");
        for (PoolStatus pool : status.pools()) {
            lines.add("Pool %s: any %d of %s (%s); %s"
                    .formatted(pool.name(), pool.k(), String.join(", ", pool.clouds()), pool.scheme(), margin(pool)));
            lines.add(String.format(
                    Locale.ROOT,
                    "  Blow-up %.2fx. Hidden from any %d of its clouds. %s",
                    pool.blowUp(),
                    pool.hiddenFromClouds(),
                    pool.secrecy()));
        }
        for (KeySourceStatus source : status.keySources()) {
            lines.add("Key source %s: %s%s"
                    .formatted(
                            source.name(), source.up() ? "" : "DOWN, so writes are refused. ", source.description()));
            source.servers()
                    .forEach(server -> lines.add(
                            "  %s  %s".formatted(server.address(), server.up() ? "up" : "DOWN  " + server.problem())));
        }
        status.gateways()
                .forEach(gateway -> lines.add("Gateway %s%s%s"
                        .formatted(
                                gateway.name(),
                                gateway.thisOne() ? " (this one)" : "",
                                gateway.shipper() ? ": ships the journal" : "")));
        return lines;
    }

    private static String margin(PoolStatus pool) {
        int spare = pool.spareClouds();
        if (spare < 0) {
            return "CANNOT BE READ until " + (spare == -1 ? "a cloud returns" : -spare + " clouds return");
        }
        return (spare == 0 ? "can lose NO more clouds" : "can lose " + count(spare, "cloud"))
                + (pool.writable() ? "" : ", and takes NO writes");
    }
}
