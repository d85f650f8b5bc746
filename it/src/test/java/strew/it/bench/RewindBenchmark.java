package strew.it.bench;

import static com.google.common.base.Preconditions.checkState;
import static strew.it.harness.Gateway.BUCKET;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import strew.it.bench.LightClient.Target;
import strew.it.harness.AdminApi;
import strew.it.harness.Gateway;
import strew.it.harness.Layout;
import strew.it.harness.Sandbox;
import tools.jackson.databind.JsonNode;

/// How long a rewind takes, from the admin request to the job's end, for some objects and for ten times as many.
///
/// Each size has a store of its own, on 3 of 4 directories.
final class RewindBenchmark {
    private static final int USUAL_OBJECTS = 100_000;
    private static final int OBJECT_BYTES = 64;
    private static final int CLIENTS = 256;
    /// Few enough to end before a [LightClient]'s signatures do.
    private static final int AT_A_TIME = 100_000;

    private static final int SAMPLES = 500;
    private static final String PREFIX = "file-";

    private final int objects;
    private final Gateway gateway;
    private final Target target;
    private final Map<String, Double> seconds = new LinkedHashMap<>();

    private RewindBenchmark(Sandbox sandbox, int objects) throws Exception {
        this.objects = objects;
        gateway = new Layout(sandbox).fourFolders(3).serveNewStore();
        target = Target.of(gateway);
    }

    static void main(String[] arguments) throws Exception {
        if (arguments.length > 1 || (arguments.length == 1 && !arguments[0].matches("[1-9]\\d{0,6}"))) {
            System.err.println("Usage: scripts/bench rewind [OBJECTS]");
            System.exit(2);
        }
        int objects = arguments.length == 0 ? USUAL_OBJECTS : Integer.parseInt(arguments[0]);
        Map<String, Double> few = measure(objects);
        Map<String, Double> many = measure(10 * objects);
        System.out.printf("Seconds for %,d objects and for %,d:%n", objects, 10 * objects);
        few.forEach((label, time) -> System.out.printf(
                "  %-52s %7.2f %7.2f  ratio %.1f%n", label, time, many.get(label), many.get(label) / time));
    }

    private static Map<String, Double> measure(int objects) throws Exception {
        try (var sandbox = new Sandbox().useJavaOptions("")) {
            System.out.printf("%,d objects:%n", objects);
            return new RewindBenchmark(sandbox, objects).run();
        }
    }

    private Map<String, Double> run() throws Exception {
        put(objects, 0);
        Thread.sleep(10);
        Instant whole = Instant.now();
        Load.deleteInBatches(target, PREFIX, objects);
        put(objects / 10, 1);
        rewind("A dry run, with a tenth replaced and the rest gone", whole, true);
        rewind("The rewind itself", whole, false);
        checkSamples();

        Load.deleteInBatches(target, PREFIX, objects);
        gateway.s3().deleteBucket(request -> request.bucket(BUCKET));
        rewind("A rewind after the bucket was removed", whole, false);
        checkSamples();
        return seconds;
    }

    private void put(int count, int generation) throws Exception {
        for (int done = 0; done < count; done += AT_A_TIME) {
            int first = done;
            Load.rate(
                    target,
                    CLIENTS,
                    Math.min(AT_A_TIME, count - done),
                    (client, i) -> client.put(PREFIX + (first + i), content(generation, first + i)));
        }
    }

    private void checkSamples() throws Exception {
        Load.rate(target, 4, SAMPLES, (client, i) -> {
            int number = (int) ((long) i * objects / SAMPLES);
            client.get(PREFIX + number, content(0, number));
        });
    }

    private static ByteBuffer content(int generation, int number) {
        return Load.fillRandomly(ByteBuffer.allocate(OBJECT_BYTES), 2L * number + generation);
    }

    private void rewind(String label, Instant at, boolean dryRun) throws Exception {
        AdminApi admin = gateway.admin();
        String request = "{\"kind\": \"rewind\", \"bucket\": \"%s\", \"at\": \"%s\", \"dry_run\": %s}"
                .formatted(BUCKET, at, dryRun);
        double time = Load.seconds(() -> {
            JsonNode job = admin.call(202, "POST", "/v1/jobs", request);
            while (job.required("state").asString().equals("running")) {
                Thread.sleep(20);
                job = admin.get("/v1/jobs/" + job.required("id").asString());
            }
            checkState(
                    job.at("/result/replaced").asLong(0)
                                    + job.at("/result/restored").asLong(0)
                            == objects,
                    job);
            return null;
        });
        System.out.printf("  %s: %.2f s%n", label, time);
        seconds.put(label, time);
    }
}
