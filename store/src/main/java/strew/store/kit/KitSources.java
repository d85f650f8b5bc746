package strew.store.kit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import strew.cloud.Cloud;
import strew.store.StoreException;
import strew.store.clouds.TrackedCloud;
import strew.store.runtime.Host;
import strew.store.runtime.Task;

/// The clouds that a kit can read. It asks as few as it can, and asks last those that have failed or been slow.
final class KitSources {
    private static final Duration LATE = Duration.ofSeconds(5);
    private static final Duration LIMIT = Duration.ofMinutes(30);

    private final Host host;
    private final Map<String, Cloud> clouds;
    private final Set<String> demoted = ConcurrentHashMap.newKeySet();

    KitSources(Host host, Map<String, Cloud> clouds) {
        this.host = host;
        this.clouds = new LinkedHashMap<>(clouds);
    }

    List<String> names() {
        return List.copyOf(clouds.keySet());
    }

    void demote(String cloud) {
        demoted.add(cloud);
    }

    /// Asks `needed` clouds, and one more for each that fails or is late, or while their answers are not enough.
    ///
    /// @param use gives null if the answers so far, by cloud, are not enough
    <A, T> T gather(
            List<String> among, int needed, TrackedCloud.Call<A> call, Function<Map<String, A>, @Nullable T> use) {
        Deque<String> waiting = new ArrayDeque<>(among.stream()
                .filter(clouds::containsKey)
                .sorted(Comparator.comparing(Set.copyOf(demoted)::contains))
                .toList());
        Map<String, Task<A>> running = new LinkedHashMap<>();
        Map<String, A> answers = new LinkedHashMap<>();
        Map<String, String> failures = new TreeMap<>();
        among.stream()
                .filter(name -> !clouds.containsKey(name))
                .forEach(name -> failures.put(name, "It is not in the kit."));
        long began = host.nanoTime();
        try {
            for (int wanted = needed; !host.passed(began, LIMIT); ) {
                while (running.size() + answers.size() < wanted && !waiting.isEmpty()) {
                    String name = waiting.removeFirst();
                    running.put(name, start(name, call));
                }
                if (running.isEmpty()) {
                    break;
                }
                Task.awaitAny(host, running.values(), LATE);
                int before = answers.size();
                if (!collect(running, answers, failures)) {
                    demoted.addAll(running.keySet());
                    wanted++;
                } else if (answers.size() > before && answers.size() >= needed) {
                    T result = use.apply(answers);
                    if (result != null) {
                        return result;
                    }
                    wanted = Math.max(wanted, answers.size() + 1);
                }
            }
        } finally {
            cancel(running.values());
        }
        throw failure(
                failures, answers.size() >= needed ? "What the clouds hold is damaged." : "Too few clouds answer.");
    }

    /// Asks every cloud, and waits for the rest only briefly once one has answered.
    <A> Map<String, A> askAll(TrackedCloud.Call<A> call) {
        Map<String, Task<A>> running = new LinkedHashMap<>();
        clouds.keySet().forEach(name -> running.put(name, start(name, call)));
        Map<String, A> answers = new LinkedHashMap<>();
        Map<String, String> failures = new TreeMap<>();
        try {
            do {
                Task.awaitAny(host, running.values(), answers.isEmpty() ? LIMIT : LATE.multipliedBy(2));
            } while (collect(running, answers, failures) && !running.isEmpty());
            demoted.addAll(running.keySet());
        } finally {
            cancel(running.values());
        }
        if (answers.isEmpty()) {
            throw failure(failures, "No cloud answers.");
        }
        return answers;
    }

    private <A> Task<A> start(String name, TrackedCloud.Call<A> call) {
        return new Task<>(host, "cloud-" + name, () -> call.run(requireNonNull(clouds.get(name))));
    }

    /// Gives whether any call had ended.
    private <A> boolean collect(Map<String, Task<A>> running, Map<String, A> answers, Map<String, String> failures) {
        return running.entrySet().removeIf(call -> {
            Task<A> task = call.getValue();
            if (!task.result().isDone()) {
                return false;
            }
            if (task.succeeded()) {
                answers.put(call.getKey(), task.result().resultNow());
            } else {
                demoted.add(call.getKey());
                failures.put(
                        call.getKey(),
                        String.valueOf(task.result().exceptionNow().getMessage()));
            }
            return true;
        });
    }

    private static void cancel(Collection<? extends Task<?>> tasks) {
        tasks.forEach(task -> task.cancel(new IOException("no longer wanted")));
    }

    private static StoreException failure(Map<String, String> failures, String finding) {
        List<String> sentences = new ArrayList<>(List.of(finding));
        failures.forEach((cloud, reason) -> sentences.add("Cloud %s: %s".formatted(cloud, reason)));
        return new StoreException(StoreException.Reason.UNAVAILABLE, String.join(" ", sentences));
    }
}
