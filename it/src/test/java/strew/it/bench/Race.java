package strew.it.bench;

import static strew.it.harness.Samples.KIB;
import static strew.it.harness.Samples.MIB;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import strew.it.bench.LightClient.Target;

/// The same workloads on two servers, in alternating rounds.
final class Race {
    private static final int WARM_ROUNDS = 2;
    private static final int LARGE_BYTES = 64 * MIB;
    private static final int LARGE_OBJECTS = 8;
    static final int SMALL_BYTES = 4 * KIB;
    private static final int SMALL_OBJECTS = 3000;
    private static final int SMALL_READS_EACH = 4;
    private static final List<String> GROUPS = List.of("large", "small", "alone", "text", "remove");
    private static final int BATCHED_OBJECTS = 10_000;

    private final ByteBuffer bodies = ByteBuffer.allocateDirect(LARGE_OBJECTS * LARGE_BYTES);
    private final Map<String, Map<String, List<Double>>> figures = new LinkedHashMap<>();

    private final int rounds;
    private final List<String> groups;

    /// The arguments are the number of rounds, and the groups of workloads to run.
    Race(String benchmark, String[] arguments) {
        List<String> named = Stream.of(arguments).skip(1).toList();
        if ((arguments.length > 0 && !arguments[0].matches("[1-9]\\d?")) || !GROUPS.containsAll(named)) {
            System.err.printf("Usage: scripts/bench %s [ROUNDS [%s]...]%n", benchmark, String.join("|", GROUPS));
            System.exit(2);
        }
        rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 5;
        groups = named.isEmpty() ? GROUPS : named;
    }

    void run(List<Target> both) throws Exception {
        for (int round = -WARM_ROUNDS; round < rounds; round++) {
            if (round == 0) {
                figures.clear();
            }
            for (String group : groups) {
                long seed = (long) round * GROUPS.size() + GROUPS.indexOf(group);
                var _ = group.equals("text") ? Load.fillWithText(bodies, seed) : Load.fillRandomly(bodies, seed);
                // They take turns to go first, so that neither gains from a machine that warms up or slows down.
                for (Target target : round % 2 == 0 ? both : both.reversed()) {
                    runGroup(target, group, group + round + "/");
                }
            }
        }
        String first = both.getFirst().name();
        String second = both.getLast().name();
        System.out.printf("The median of %d rounds, and the least and the most:%n", rounds);
        figures.forEach((label, rates) -> System.out.printf(
                "  %-36s %s %-24s %s %-24s ratio %.2f%n",
                label,
                first,
                spread(rates.get(first)),
                second,
                spread(rates.get(second)),
                Load.median(rates.get(first)) / Load.median(rates.get(second))));
    }

    private void runGroup(Target target, String group, String prefix) throws Exception {
        switch (group) {
            case "large" -> {
                large(target, "New PUT, 4 clients, MB/s", 4, LARGE_OBJECTS, putting(prefix, LARGE_BYTES));
                large(target, "The same bytes again", 4, LARGE_OBJECTS, putting(prefix + "again", LARGE_BYTES));
                large(target, "GET of those large objects", 4, LARGE_OBJECTS, getting(prefix, LARGE_BYTES));
            }
            case "small" -> {
                note(
                        target,
                        "PUT of 4 KiB, 32 clients, a second",
                        Load.rate(target, 32, SMALL_OBJECTS, putting(prefix, SMALL_BYTES)));
                Load.Request get = getting(prefix, SMALL_BYTES);
                note(
                        target,
                        "GET of those small ones",
                        Load.rate(
                                target,
                                32,
                                SMALL_READS_EACH * SMALL_OBJECTS,
                                (client, number) -> get.make(client, number % SMALL_OBJECTS)));
            }
            case "remove" -> remove(target, prefix);
            default -> {
                int clients = group.equals("alone") ? 1 : 4;
                large(
                        target,
                        clients == 1 ? "New PUT, one stream, MB/s" : "New PUT of text, 4 clients, MB/s",
                        clients,
                        LARGE_OBJECTS / 2,
                        putting(prefix, LARGE_BYTES));
                large(
                        target,
                        clients == 1 ? "GET, one stream" : "GET of text",
                        clients,
                        LARGE_OBJECTS / 2,
                        getting(prefix, LARGE_BYTES));
            }
        }
    }

    private void remove(Target target, String prefix) throws Exception {
        Load.rate(target, 32, SMALL_OBJECTS, putting(prefix, SMALL_BYTES));
        Load.Request overwrite = (client, number) ->
                client.put(prefix + number, bodies.slice((SMALL_OBJECTS + number) * SMALL_BYTES, SMALL_BYTES));
        note(target, "Overwrite of 4 KiB, 32 clients", Load.rate(target, 32, SMALL_OBJECTS, overwrite));
        note(
                target,
                "DELETE, 32 clients, a second",
                Load.rate(target, 32, SMALL_OBJECTS, (client, number) -> client.delete(prefix + number)));
        Load.rate(target, 32, BATCHED_OBJECTS, putting(prefix + "batched", 64));
        note(target, "Deleted in batches, a second", Load.deleteInBatches(target, prefix + "batched", BATCHED_OBJECTS));
    }

    private Load.Request putting(String prefix, int bytes) {
        return (client, number) -> client.put(prefix + number, bodies.slice(number * bytes, bytes));
    }

    private Load.Request getting(String prefix, int bytes) {
        return (client, number) -> client.get(prefix + number, bodies.slice(number * bytes, bytes));
    }

    private void large(Target target, String label, int clients, int count, Load.Request request) throws Exception {
        note(target, label, Load.rate(target, clients, count, request) * LARGE_BYTES / 1e6);
    }

    private void note(Target target, String label, double rate) {
        figures.computeIfAbsent(label, _ -> new HashMap<>())
                .computeIfAbsent(target.name(), _ -> new ArrayList<>())
                .add(rate);
    }

    private static String spread(List<Double> rates) {
        return "%,.0f (%,.0f to %,.0f)".formatted(Load.median(rates), Collections.min(rates), Collections.max(rates));
    }
}
