package strew.store.rescue;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import strew.store.clouds.StoreMarker;
import strew.store.config.CloudConfig;
import strew.store.runtime.Host;
import strew.store.runtime.Task;

/// Asks several clouds at once, whatever has become of their markers. A cloud that fails is not asked again.
final class Survey {
    private static final Duration FIRST_ANSWER_LIMIT = Duration.ofSeconds(30);

    /// A listing may pass millions of a thief's versions. Each of its calls has its adapter's deadline.
    private static final Duration LIMIT = Duration.ofDays(7);

    /// The work on one cloud.
    interface Call<T> {
        T run(CloudConfig cloud) throws IOException;
    }

    private final Host host;
    private final List<CloudConfig> answering;
    private final Map<String, String> problems = new TreeMap<>();

    Survey(Host host, List<CloudConfig> clouds) {
        this.host = host;
        this.answering = new ArrayList<>(clouds);
        ask(cloud -> cloud.cloud().list(StoreMarker.NAME, null), FIRST_ANSWER_LIMIT);
    }

    List<CloudConfig> answering() {
        return List.copyOf(answering);
    }

    <T> Map<CloudConfig, T> ask(Call<T> call) {
        return ask(call, LIMIT);
    }

    /// A sentence or two for each cloud that has failed, each after a space.
    String describeProblems() {
        return problems.entrySet().stream()
                .map(each -> " Cloud %s: %s%s"
                        .formatted(
                                each.getKey(), each.getValue(), each.getValue().endsWith(".") ? "" : "."))
                .collect(Collectors.joining());
    }

    private <T> Map<CloudConfig, T> ask(Call<T> call, Duration limit) {
        Map<CloudConfig, Task<T>> tasks = new LinkedHashMap<>();
        answering.forEach(cloud -> tasks.put(cloud, new Task<>(host, "cloud-" + cloud.name(), () -> call.run(cloud))));
        Map<CloudConfig, T> answers = new LinkedHashMap<>();
        long began = host.nanoTime();
        try {
            tasks.forEach((cloud, task) -> {
                if (!host.await(task.result(), limit.minus(host.since(began)))) {
                    problems.put(cloud.name(), "It does not answer.");
                } else if (!task.succeeded() && task.result().exceptionNow() instanceof IOException failure) {
                    problems.put(cloud.name(), String.valueOf(failure.getMessage()));
                } else {
                    answers.put(cloud, host.join(task.result(), limit, "cloud " + cloud.name()));
                }
            });
        } finally {
            tasks.values().forEach(Task::abandon);
        }
        answering.retainAll(answers.keySet());
        return answers;
    }
}
