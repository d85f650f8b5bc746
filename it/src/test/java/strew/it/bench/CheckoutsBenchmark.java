package strew.it.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import strew.it.bench.LightClient.Target;
import strew.it.harness.Checkout;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;

/// The race's workloads on this checkout and on another, to see what a change has cost.
final class CheckoutsBenchmark {
    private CheckoutsBenchmark() {}

    static void main(String[] arguments) throws Exception {
        Path from = Path.of(System.getProperty("called.from"));
        if (arguments.length == 0 || !Files.isRegularFile(from.resolve(arguments[0], "strew"))) {
            System.err.println("Name another checkout of strew, in which `./strew --version` has been run.");
            System.exit(2);
        }
        var race = new Race("against CHECKOUT", Arrays.copyOfRange(arguments, 1, arguments.length));
        try (var here = new Sandbox().useJavaOptions("");
                var there = new Sandbox().useJavaOptions("")) {
            race.run(List.of(
                    serve("this", here, Checkout.LAUNCHER),
                    serve("other", there, from.resolve(arguments[0], "strew"))));
        }
    }

    private static Target serve(String name, Sandbox sandbox, Path launcher) throws Exception {
        new Layout(sandbox).fourFolders(3).write();
        Gateway gateway = Gateway.await(sandbox.startServing(launcher));
        gateway.createBucket();
        return new Target(name, gateway.url(), gateway.keys());
    }
}
