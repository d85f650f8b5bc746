package strew.it.bench;

import com.microsoft.playwright.Locator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import strew.it.bench.LightClient.Target;
import strew.it.harness.Browsers;
import strew.it.harness.ConsoleTab;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;

/// How long the console's pages take in Chromium: on a store with next to nothing, and then on a large one.
final class ConsoleBenchmark {
    private static final int ROUNDS = 3;
    private static final int MANY = 1000;

    private ConsoleBenchmark() {}

    static void main(String[] arguments) throws Exception {
        if (arguments.length > 1 || !Stream.of(arguments).allMatch(count -> count.matches("[1-9]\\d{0,6}"))) {
            System.err.println("Usage: scripts/bench console [OBJECTS]");
            System.exit(2);
        }
        int objects = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1_000_000;
        try (var sandbox = new Sandbox().useJavaOptions("")) {
            Gateway gateway = new Layout(sandbox).fourFolders(3).serveNewStore();
            grow(gateway, 0, 1, 1);
            try (var tab = new ConsoleTab(new Browsers(sandbox).chromium(), gateway.adminUrl())) {
                tab.enter(gateway.adminToken());
                System.out.println("One of each:");
                measure(tab);
                tab.go("Tokens");
                grow(gateway, 1, MANY, objects);
                System.out.printf("%,d buckets and users, and %,d objects in one bucket:%n", MANY, objects);
                measure(tab);
            }
        }
    }

    private static void grow(Gateway gateway, int from, int to, int objects) throws Exception {
        for (int i = from; i < to; i++) {
            gateway.admin().call(201, "POST", "/v1/users", "{\"name\": \"user-%d\"}".formatted(i));
            gateway.admin()
                    .call(
                            201,
                            "POST",
                            "/v1/buckets",
                            "{\"name\": \"zone-%1$d\", \"owner\": \"user-%1$d\"}".formatted(i));
        }
        Load.rate(
                new Target("strew", gateway.url(), gateway.keys()),
                256,
                objects,
                (client, number) ->
                        client.put("folder-" + number % MANY + "/" + (from + number), ByteBuffer.allocateDirect(0)));
    }

    private static void measure(ConsoleTab tab) {
        String bucket = "buckets/" + Gateway.BUCKET;
        time(tab, "overview", tab.region("Safety"));
        time(tab, "buckets", tab.row("zone-0"));
        time(tab, bucket, tab.region("Who it admits").getByText("readers"));
        time(tab, bucket + "/files", tab.row("folder-0/"));
        time(tab, bucket + "/files/folder-0%2F", tab.button("Download"));
        time(tab, bucket + "/history", tab.region("Timeline").getByText("Nothing yet"));
        time(tab, "users", tab.row("user-0"));
        time(tab, "users/user-0", tab.row("zone-0"));
        time(tab, "tenants", tab.row("user-0"));
        time(tab, "audit", tab.rows());
        time(tab, "cost", tab.region("By bucket, in USD"));
    }

    /// From following a link until `shown` is there.
    private static void time(ConsoleTab tab, String page, Locator shown) {
        List<Double> times = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            tab.go("Tokens");
            tab.main().getByText("No named tokens").waitFor();
            long began = System.nanoTime();
            tab.page().evaluate("page => { location.hash = '#/' + page }", page);
            shown.first().waitFor();
            times.add((System.nanoTime() - began) / 1e6);
        }
        System.out.printf("  %-40s %,6.0f ms%n", page, Load.median(times));
    }
}
