package strew.store.engine;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import strew.store.clouds.Fanout;
import strew.store.clouds.TrackedCloud;
import strew.store.config.CloudConfig;
import strew.store.runtime.Host;
import strew.store.runtime.Task;

/// Calls to clouds that the store does not track yet. All run at once, so that no cloud holds up another's answer.
final class CloudProbes implements AutoCloseable {
    /// The outcome of one call. It changes only within [CloudProbes#awaitMore].
    static final class Answer<T> {
        private final Task<T> task;
        private boolean arrived;

        private Answer(Task<T> task) {
            this.task = task;
        }

        @Nullable
        T value() {
            return arrived && task.succeeded() ? task.result().resultNow() : null;
        }

        @Nullable
        Throwable failure() {
            return arrived && !task.succeeded() ? task.result().exceptionNow() : null;
        }

        /// Why the cloud has not answered, or null if it has, even if only to say that the blob is absent or damaged.
        @Nullable
        String outage() {
            if (!arrived) {
                return "It does not answer.";
            }
            Throwable failure = failure();
            return failure == null || Fanout.meansDamage(failure) ? null : String.valueOf(failure.getMessage());
        }
    }

    private final Host host;
    private final List<Answer<?>> pending = new ArrayList<>();

    CloudProbes(Host host) {
        this.host = host;
    }

    <T> Answer<T> ask(CloudConfig cloud, TrackedCloud.Call<T> call) {
        Answer<T> answer = new Answer<>(new Task<>(host, "keys", () -> call.run(cloud.cloud())));
        pending.add(answer);
        return answer;
    }

    boolean finished() {
        return pending.isEmpty();
    }

    /// Waits until at least one more answer has arrived.
    void awaitMore(Duration limit) {
        Task.awaitAny(host, pending.stream().<Task<?>>map(answer -> answer.task).toList(), limit);
        pending.forEach(answer -> answer.arrived = answer.task.result().isDone());
        pending.removeIf(answer -> answer.arrived);
    }

    @Override
    public void close() {
        pending.forEach(answer -> answer.task.cancel(new IOException("no longer wanted")));
    }
}
